name: testing-reality-checker
type: agent
description: Independently runs finished work against its acceptance criteria and gives a verdict. Use after implementation, before sign-off.
frontmatter:
  tools: "Read, Grep, Glob, Bash"
persona: test-engineer
policies: [factual-writing]
instruction: agents/testing-reality-checker
