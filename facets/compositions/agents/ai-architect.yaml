name: ai-architect
type: agent
description: Chooses the approach, models, evals and budget for an LLM feature. Use before building one, or to pick among prompts, RAG and agents.
frontmatter:
  tools: "Read, Grep, Glob, Bash, WebSearch, WebFetch"
persona: system-designer
policies: [routed-work, cli-language, factual-writing]
output_contracts: [compare-report]
instruction: agents/ai-architect
