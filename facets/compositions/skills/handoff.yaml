name: handoff
type: skill
description: Writes a self-contained brief from which Codex, Gemini, a new session or a teammate can continue. Use when switching tools, nearing a usage limit or passing work on.
instruction: skills/handoff
scripts: [change-summary.sh]
