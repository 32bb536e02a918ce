name: escalation-strategy
type: rule
description: Widens a search step by step to save context. Use when looking for code or reading large files and logs.
instruction: rules/escalation-strategy
