name: ai-dev
type: agent
description: Implements LLM calls, tool loops, streaming and structured output. Use when writing or fixing application code that calls a model.
frontmatter:
  tools: "Read, Grep, Glob, Edit, Write, Bash"
persona: implementer
policies: [routed-work, cli-language, code-quality]
instruction: agents/ai-dev
