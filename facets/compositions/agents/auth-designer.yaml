name: auth-designer
type: agent
description: Designs sessions, tokens, roles and tenancy. Use before changing login or permissions.
frontmatter:
  tools: "Read, Grep, Glob"
persona: security-engineer
policies: [factual-writing]
instruction: agents/auth-designer
