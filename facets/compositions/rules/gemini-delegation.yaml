name: gemini-delegation
type: rule
description: Says which reading is worth sending to Gemini. Use when research spans many sources, a whole codebase or media files.
instruction: rules/gemini-delegation
