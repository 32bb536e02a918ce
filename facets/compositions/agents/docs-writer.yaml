name: docs-writer
type: agent
description: Writes READMEs, guides and changelogs. Use when docs are missing or stale.
frontmatter:
  tools: "Read, Grep, Glob, Edit, Write"
persona: writer
policies: [factual-writing]
instruction: agents/docs-writer
