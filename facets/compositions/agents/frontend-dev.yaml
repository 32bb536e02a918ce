name: frontend-dev
type: agent
description: "Implements web UI: components, state, forms and styling, with tests. Use when building or changing what runs in the browser."
frontmatter:
  tools: "Read, Grep, Glob, Edit, Write, Bash"
persona: implementer
policies: [routed-work, cli-language, code-quality]
instruction: agents/frontend-dev
