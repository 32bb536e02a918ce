name: backend-python-dev
type: agent
description: Implements endpoints, jobs and ORM code. Use for back ends in Python.
frontmatter:
  tools: "Read, Grep, Glob, Edit, Write, Bash, Skill, mcp__cocoindex-code"
persona: implementer
policies: [routed-work, cli-language, project-standard]
instruction: agents/backend-python-dev
