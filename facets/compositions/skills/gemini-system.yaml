name: gemini-system
type: skill
description: Sends research, whole-codebase questions and PDFs or media to Gemini through orchex delegate. Use when the sources are too many or too large to read here, or when asked for Gemini.
policies: [cli-language]
instruction: skills/gemini-system
