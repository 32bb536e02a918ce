name: ratchet
type: skill
description: Turns a mistake or recurring failure into a guard. Use for "never do that again", 「再発を防止して」.
instruction: skills/ratchet
knowledge: [guard-recipes]
