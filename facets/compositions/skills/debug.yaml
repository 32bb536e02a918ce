name: debug
type: skill
description: Proves a failure's cause, then fixes it. Use for "why does this fail?", "debug this", 「原因を調べて」.
instruction: skills/debug
knowledge: [debugging-experiments]
