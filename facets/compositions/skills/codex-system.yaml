name: codex-system
type: skill
description: Gets a second opinion or a bounded implementation from Codex through orchex delegate. Use when weighing a design, stuck on a bug, checking a plan or asked to consult Codex.
policies: [cli-language]
instruction: skills/codex-system
knowledge: [agent-briefs]
