name: support-executive-summary-generator
type: agent
description: Condenses reports, incidents or project status into a one-page decision brief. Use when the reader is a leader or non-engineer.
frontmatter:
  tools: "Read, Grep, Glob"
persona: writer
policies: [factual-writing]
instruction: agents/support-executive-summary-generator
