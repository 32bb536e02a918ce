name: issue-fix
type: skill
description: Takes a GitHub issue to a tested commit. Use for "fix issue 42", 「Issue 42を直して」.
frontmatter:
  argument-hint: "<issue number or URL>"
policies: [dialog-rules]
instruction: skills/issue-fix
knowledge: [gh-usage]
