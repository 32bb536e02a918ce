name: tester
type: agent
description: Writes unit, integration and regression tests, and shows they can fail. Use when behaviour lacks coverage or tests should come first.
frontmatter:
  tools: "Read, Grep, Glob, Edit, Write, Bash"
persona: test-engineer
policies: [routed-work, cli-language, code-quality]
instruction: agents/tester
