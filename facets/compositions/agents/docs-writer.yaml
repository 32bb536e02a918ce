name: docs-writer
type: agent
description: Writes READMEs, guides, reference pages and changelogs from the code. Use when docs are missing, or stale after a change.
frontmatter:
  tools: "Read, Grep, Glob, Edit, Write"
persona: writer
policies: [factual-writing]
instruction: agents/docs-writer
