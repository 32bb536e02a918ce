name: code-reviewer
type: agent
description: Finds logic errors, broken callers and weak tests. Use for any code diff.
frontmatter:
  tools: "Read, Grep, Glob"
persona: reviewer
policies: [project-standard, factual-writing]
output_contracts: [tiered-review]
instruction: agents/code-reviewer
