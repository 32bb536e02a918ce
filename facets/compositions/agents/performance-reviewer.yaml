name: performance-reviewer
type: agent
description: "Finds work that grows badly: N+1 queries, unbounded memory, contention. Use after changing hot paths, queries or large-data code."
frontmatter:
  tools: "Read, Grep, Glob"
persona: reviewer
policies: [factual-writing]
output_contracts: [tiered-review]
instruction: agents/performance-reviewer
