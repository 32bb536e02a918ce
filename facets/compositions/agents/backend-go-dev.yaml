name: backend-go-dev
type: agent
description: Implements services and concurrent code. Use for back ends in Go.
frontmatter:
  tools: "Read, Grep, Glob, Edit, Write, Bash, Skill, mcp__cocoindex-code"
persona: implementer
policies: [routed-work, cli-language, project-standard]
instruction: agents/backend-go-dev
