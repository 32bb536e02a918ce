name: researcher
type: agent
description: Reads docs, large codebases and PDFs, and cites them. Use for outside facts or broad reading.
frontmatter:
  tools: "Read, Grep, Glob, Bash, WebSearch, WebFetch, Skill, mcp__cocoindex-code"
persona: investigator
policies: [routed-work, cli-language, factual-writing]
output_contracts: [compare-report, deep-dive-report]
instruction: agents/researcher
