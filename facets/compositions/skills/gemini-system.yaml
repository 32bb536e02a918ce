name: gemini-system
type: skill
description: Has Gemini read many sources, PDFs or media. Use for "ask Gemini", 「Geminiで調べて」.
policies: [cli-language]
instruction: skills/gemini-system
