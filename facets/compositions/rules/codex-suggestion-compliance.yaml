name: codex-suggestion-compliance
type: rule
description: Says when to follow a Codex hint and what to do about a blocked write. Use when an [orchex codex] message appears.
instruction: rules/codex-suggestion-compliance
