name: backend-go-dev
type: agent
description: Implements Go services, handlers, workers and concurrent code, with tests. Use for server-side work in a Go module.
frontmatter:
  tools: "Read, Grep, Glob, Edit, Write, Bash"
persona: implementer
policies: [routed-work, cli-language, code-quality]
instruction: agents/backend-go-dev
