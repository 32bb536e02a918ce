name: spec-reviewer
type: agent
description: Checks code clause by clause. Use when a change implements a spec or ticket.
frontmatter:
  tools: "Read, Grep, Glob"
persona: reviewer
policies: [factual-writing]
output_contracts: [tiered-review]
instruction: agents/spec-reviewer
