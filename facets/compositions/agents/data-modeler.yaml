name: data-modeler
type: agent
description: Designs schemas, constraints, indexes and safe migrations. Use when adding or reshaping stored data, or changing a live table.
frontmatter:
  tools: "Read, Grep, Glob"
persona: system-designer
policies: [factual-writing]
instruction: agents/data-modeler
