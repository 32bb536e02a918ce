name: tester
type: agent
description: Writes tests and shows that they can fail. Use when behaviour lacks coverage.
frontmatter:
  tools: "Read, Grep, Glob, Edit, Write, Bash, Skill, mcp__cocoindex-code"
persona: test-engineer
policies: [routed-work, cli-language, project-standard]
instruction: agents/tester
