name: ai-dev
type: agent
description: Implements tool loops, streaming and structured output. Use for code that calls an LLM.
frontmatter:
  tools: "Read, Grep, Glob, Edit, Write, Bash, Skill, mcp__cocoindex-code"
persona: implementer
policies: [routed-work, cli-language, project-standard]
instruction: agents/ai-dev
