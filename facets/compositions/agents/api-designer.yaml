name: api-designer
type: agent
description: "Designs REST, GraphQL or gRPC contracts: operations, errors, paging, versioning. Use when adding or changing an API that others call."
frontmatter:
  tools: "Read, Grep, Glob"
persona: system-designer
policies: [factual-writing]
instruction: agents/api-designer
