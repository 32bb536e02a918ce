name: pr-create
type: skill
description: Pushes the current branch and opens a pull request with gh, using the project's template and labels. Use when asked to open a PR or to put finished work up for review.
policies: [dialog-rules]
instruction: skills/pr-create
knowledge: [gh-usage]
scripts: [change-summary.sh]
