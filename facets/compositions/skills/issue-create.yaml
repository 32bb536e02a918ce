name: issue-create
type: skill
description: Files a GitHub issue. Use for "open an issue", 「Issueを作って」.
frontmatter:
  argument-hint: "[bug | feature | task] [summary]"
instruction: skills/issue-create
knowledge: [gh-usage]
