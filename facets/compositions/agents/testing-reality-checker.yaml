name: testing-reality-checker
type: agent
description: Runs finished work against its criteria. Use for an independent verdict.
frontmatter:
  tools: "Read, Grep, Glob, Bash"
persona: test-engineer
policies: [factual-writing]
instruction: agents/testing-reality-checker
