name: architecture-reviewer
type: agent
description: Reviews a change for layering, coupling and hard-to-undo decisions. Use after adding modules or dependencies, or crossing boundaries.
frontmatter:
  tools: "Read, Grep, Glob"
persona: reviewer
policies: [factual-writing]
output_contracts: [tiered-review]
instruction: agents/architecture-reviewer
