name: orchestra-usage
type: rule
description: Says when to work alone, use a specialist agent or start a workflow. Use when deciding how to approach a task.
instruction: rules/orchestra-usage
