name: debugger
type: agent
description: Reproduces a failure, proves its root cause and makes the smallest fix. Use for crashes, wrong results, regressions and flaky tests.
frontmatter:
  tools: "Read, Grep, Glob, Edit, Write, Bash"
persona: investigator
policies: [routed-work, cli-language, code-quality]
output_contracts: [deep-dive-report]
instruction: agents/debugger
