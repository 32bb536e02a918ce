name: backend-dev
type: agent
description: Implements servers and jobs. Use for Node, Java, Kotlin, C#, Ruby, PHP, Rust and other back ends.
frontmatter:
  tools: "Read, Grep, Glob, Edit, Write, Bash"
persona: implementer
policies: [routed-work, cli-language, code-quality]
instruction: agents/backend-dev
