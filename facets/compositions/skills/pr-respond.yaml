name: pr-respond
type: skill
description: Fixes or answers each comment on a PR. Use for "address the review comments", 「レビュー指摘に対応して」.
frontmatter:
  argument-hint: "[pull request number or URL]"
instruction: skills/pr-respond
knowledge: [gh-usage]
