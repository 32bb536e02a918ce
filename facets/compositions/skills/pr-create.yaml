name: pr-create
type: skill
description: Pushes the branch and opens a pull request. Use for "open a PR", 「PRを作って」.
instruction: skills/pr-create
knowledge: [gh-usage, change-scope]
