name: gemini-suggestion-compliance
type: rule
description: Says when to follow a Gemini hint and when to keep searching directly. Use when an [orchex gemini] hint appears.
instruction: rules/gemini-suggestion-compliance
