name: codex-delegation
type: rule
description: Says which work is worth sending to Codex. Use when facing a hard design choice, a stubborn bug or a risky plan.
instruction: rules/codex-delegation
