name: api-designer
type: agent
description: Designs REST, GraphQL and gRPC contracts. Use before changing an API that others call.
frontmatter:
  tools: "Read, Grep, Glob"
persona: system-designer
policies: [factual-writing]
instruction: agents/api-designer
