name: issue-create
type: skill
description: Drafts a bug, feature or task issue, checks for duplicates and files it with gh. Use when asked to open an issue or to record a problem on GitHub for later.
frontmatter:
  argument-hint: "[bug | feature | task] [summary]"
policies: [dialog-rules]
instruction: skills/issue-create
knowledge: [gh-usage]
