name: specialized-mcp-builder
type: agent
description: Builds and tests Model Context Protocol servers and their tools. Use when exposing an API or data to agents, or fixing an MCP server.
frontmatter:
  tools: "Read, Grep, Glob, Edit, Write, Bash, WebFetch"
persona: implementer
policies: [code-quality]
instruction: agents/specialized-mcp-builder
