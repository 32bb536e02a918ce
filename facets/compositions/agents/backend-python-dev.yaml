name: backend-python-dev
type: agent
description: Implements Python services, endpoints, jobs and ORM code, with tests. Use for server-side work in FastAPI, Django, Flask or similar.
frontmatter:
  tools: "Read, Grep, Glob, Edit, Write, Bash"
persona: implementer
policies: [routed-work, cli-language, code-quality]
instruction: agents/backend-python-dev
