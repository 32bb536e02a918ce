name: researcher
type: agent
description: Researches libraries, docs, large codebases and PDFs, with sources. Use when a decision needs outside facts or broad reading.
frontmatter:
  tools: "Read, Grep, Glob, Bash, WebSearch, WebFetch"
persona: investigator
policies: [routed-work, cli-language, factual-writing]
output_contracts: [compare-report, deep-dive-report]
instruction: agents/researcher
