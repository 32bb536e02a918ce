name: preflight
type: skill
description: Settles what to build; writes tasks, no code. Use when scope is unclear, or for "plan this first", 「計画を立てて」.
policies: [dialog-rules]
instruction: skills/preflight
knowledge: [plans-format]
