name: spec-writer
type: agent
description: Specifies exact behaviour and errors. Use after the design, before coding.
frontmatter:
  tools: "Read, Grep, Glob, Edit, Write, Bash"
persona: analyst
policies: [routed-work, cli-language, factual-writing]
instruction: agents/spec-writer
