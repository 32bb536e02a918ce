name: backend-dev
type: agent
description: Implements servers. Use for Node, Java, C#, Ruby, PHP, Rust and other back ends.
frontmatter:
  tools: "Read, Grep, Glob, Edit, Write, Bash, Skill, mcp__cocoindex-code"
persona: implementer
policies: [routed-work, cli-language, project-standard]
instruction: agents/backend-dev
