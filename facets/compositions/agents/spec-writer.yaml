name: spec-writer
type: agent
description: Writes a specification file of exact behaviour, errors and examples. Use after requirements and design are agreed, before coding.
frontmatter:
  tools: "Read, Grep, Glob, Edit, Write, Bash"
persona: analyst
policies: [routed-work, cli-language, factual-writing]
instruction: agents/spec-writer
