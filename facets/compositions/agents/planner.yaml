name: planner
type: agent
description: Breaks a goal into ordered tasks with checkable acceptance criteria. Use before multi-step work, to get a plan the user can approve.
frontmatter:
  tools: "Read, Grep, Glob"
persona: technical-lead
policies: [factual-writing]
instruction: agents/planner
