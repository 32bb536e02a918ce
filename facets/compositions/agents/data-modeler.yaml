name: data-modeler
type: agent
description: Designs schemas, indexes and migrations. Use before reshaping stored data.
frontmatter:
  tools: "Read, Grep, Glob"
persona: system-designer
policies: [factual-writing]
instruction: agents/data-modeler
