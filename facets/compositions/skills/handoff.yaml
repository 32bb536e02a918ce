name: handoff
type: skill
description: Briefs another tool or person to take over. Use for "hand this off", 「引き継ぎを書いて」.
instruction: skills/handoff
