name: architecture-reviewer
type: agent
description: Reviews layering and coupling. Use after adding modules or dependencies.
frontmatter:
  tools: "Read, Grep, Glob"
persona: reviewer
policies: [factual-writing]
output_contracts: [tiered-review]
instruction: agents/architecture-reviewer
