name: design-tracker
type: skill
description: Writes and finds ADRs. Use after a hard-to-undo choice, or for "record this decision", 「この決定を記録して」.
instruction: skills/design-tracker
