name: performance-reviewer
type: agent
description: Finds N+1 queries, unbounded memory and contention. Use after changing hot paths.
frontmatter:
  tools: "Read, Grep, Glob"
persona: reviewer
policies: [factual-writing]
output_contracts: [tiered-review]
instruction: agents/performance-reviewer
