name: coding-principles
type: rule
description: Sets the standard for code changes and for calling them done. Use when writing or changing code.
policies: [code-quality]
instruction: rules/coding-principles
