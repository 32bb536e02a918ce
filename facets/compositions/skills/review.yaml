name: review
type: skill
description: Runs the reviewers that suit a diff, and fixes critical findings. Use for "review my changes", 「レビューして」.
frontmatter:
  argument-hint: "[base, path or pull request] [focus]"
output_contracts: [tiered-review]
instruction: skills/review
knowledge: [reviewer-selection, change-scope]
# No step runs it, since a script needs approval. Projects' own and ejected compositions name it.
