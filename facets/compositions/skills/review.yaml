name: review
type: skill
description: Picks reviewers to suit a diff, runs them in parallel, confirms and ranks findings, and fixes critical ones. Use when asked for a review or after a substantial change.
frontmatter:
  argument-hint: "[base, path or pull request] [focus]"
output_contracts: [tiered-review]
instruction: skills/review
knowledge: [reviewer-selection]
scripts: [change-summary.sh]
