name: debugger
type: agent
description: Proves a root cause and fixes it. Use for stubborn bugs and flaky tests.
frontmatter:
  tools: "Read, Grep, Glob, Edit, Write, Bash, Skill, mcp__cocoindex-code"
persona: investigator
policies: [routed-work, cli-language, project-standard]
output_contracts: [deep-dive-report]
instruction: agents/debugger
