name: planner
type: agent
description: Writes ordered tasks and acceptance criteria. Use before multi-step work.
frontmatter:
  tools: "Read, Grep, Glob"
persona: technical-lead
policies: [factual-writing]
instruction: agents/planner
