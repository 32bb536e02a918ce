name: issue-fix
type: skill
description: Carries a GitHub issue through reproduction, plan, branch, fix, tests and review. Use when asked to fix or implement an issue given by number or URL.
frontmatter:
  argument-hint: "<issue number or URL>"
policies: [dialog-rules]
instruction: skills/issue-fix
knowledge: [gh-usage]
