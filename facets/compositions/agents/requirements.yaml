name: requirements
type: agent
description: Writes testable requirements. Use when a request is vague.
frontmatter:
  tools: "Read, Grep, Glob"
persona: analyst
policies: [factual-writing]
instruction: agents/requirements
