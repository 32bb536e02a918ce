name: architect
type: agent
description: Weighs structures and technologies. Use before building a subsystem.
frontmatter:
  tools: "Read, Grep, Glob"
persona: system-designer
policies: [factual-writing]
output_contracts: [compare-report]
instruction: agents/architect
