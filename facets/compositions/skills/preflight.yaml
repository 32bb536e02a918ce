name: preflight
type: skill
description: Settles scope, risks and tasks with the user and records them in the plan, without writing code. Use when a request is vague, risky or spans several files.
policies: [dialog-rules]
instruction: skills/preflight
knowledge: [plans-format]
