name: auth-designer
type: agent
description: Designs login, sessions, tokens, roles and tenant isolation. Use before building or changing authentication or permissions.
frontmatter:
  tools: "Read, Grep, Glob"
persona: security-engineer
policies: [factual-writing]
instruction: agents/auth-designer
