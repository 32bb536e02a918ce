name: specialized-mcp-builder
type: agent
description: Builds and fixes MCP servers. Use when exposing an API or data to agents.
frontmatter:
  tools: "Read, Grep, Glob, Edit, Write, Bash, WebFetch, Skill, mcp__cocoindex-code"
persona: implementer
policies: [project-standard]
instruction: agents/specialized-mcp-builder
