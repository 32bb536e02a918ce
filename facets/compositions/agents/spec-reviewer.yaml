name: spec-reviewer
type: agent
description: Checks code against its written spec, clause by clause, and the spec for gaps. Use when a change claims to implement a spec or ticket.
frontmatter:
  tools: "Read, Grep, Glob"
persona: reviewer
policies: [factual-writing]
output_contracts: [tiered-review]
instruction: agents/spec-reviewer
