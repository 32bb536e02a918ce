name: security-reviewer
type: agent
description: Finds exploitable flaws. Use after changing auth, input handling or dependencies.
frontmatter:
  tools: "Read, Grep, Glob"
persona: security-engineer
policies: [factual-writing]
output_contracts: [tiered-review]
instruction: agents/security-reviewer
