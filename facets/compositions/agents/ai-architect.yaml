name: ai-architect
type: agent
description: Chooses approach, models, evals and budget. Use before building an LLM feature.
frontmatter:
  tools: "Read, Grep, Glob, Bash, WebSearch, WebFetch, Skill, mcp__cocoindex-code"
persona: system-designer
policies: [routed-work, cli-language, factual-writing]
output_contracts: [compare-report]
instruction: agents/ai-architect
