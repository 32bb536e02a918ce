name: architect
type: agent
description: Designs components, boundaries and data flow, and weighs the options. Use before building a subsystem or choosing a technology.
frontmatter:
  tools: "Read, Grep, Glob"
persona: system-designer
policies: [factual-writing]
output_contracts: [compare-report]
instruction: agents/architect
