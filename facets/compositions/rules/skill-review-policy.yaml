name: skill-review-policy
type: rule
description: Sets how a workflow's review step picks reviewers and treats serious findings. Use when a skill or task reaches its review step.
instruction: rules/skill-review-policy
