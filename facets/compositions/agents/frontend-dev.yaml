name: frontend-dev
type: agent
description: Implements components, state, forms and styling. Use for web UI.
frontmatter:
  tools: "Read, Grep, Glob, Edit, Write, Bash, Skill, mcp__cocoindex-code"
persona: implementer
policies: [routed-work, cli-language, project-standard]
instruction: agents/frontend-dev
