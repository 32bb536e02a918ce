name: support-executive-summary-generator
type: agent
description: Writes a one-page decision brief. Use for leaders and non-engineers.
frontmatter:
  tools: "Read, Grep, Glob"
persona: writer
policies: [factual-writing]
instruction: agents/support-executive-summary-generator
