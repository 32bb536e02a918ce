name: ratchet
type: skill
description: Turns a mistake that just happened into a tested guard for the user to approve. Use when the user says never to do something again, or the same slip happens twice.
policies: [dialog-rules]
instruction: skills/ratchet
knowledge: [guard-recipes]
