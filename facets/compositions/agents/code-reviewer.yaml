name: code-reviewer
type: agent
description: Reviews a diff for logic errors, broken callers and weak tests. Use after writing or changing code, as the default review.
frontmatter:
  tools: "Read, Grep, Glob"
persona: reviewer
policies: [code-quality, factual-writing]
output_contracts: [tiered-review]
instruction: agents/code-reviewer
