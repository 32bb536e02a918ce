name: security-reviewer
type: agent
description: Traces untrusted input to exploitable flaws and leaked secrets. Use after changes to auth, input handling, file access or dependencies.
frontmatter:
  tools: "Read, Grep, Glob"
persona: security-engineer
policies: [factual-writing]
output_contracts: [tiered-review]
instruction: agents/security-reviewer
