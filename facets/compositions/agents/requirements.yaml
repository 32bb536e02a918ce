name: requirements
type: agent
description: Turns a vague request into prioritised, testable requirements and open questions. Use when it is unclear what to build or for whom.
frontmatter:
  tools: "Read, Grep, Glob"
persona: analyst
policies: [factual-writing]
instruction: agents/requirements
