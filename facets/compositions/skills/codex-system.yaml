name: codex-system
type: skill
description: Consults or delegates to Codex. Use for "ask Codex", "get a second opinion", 「Codexに相談して」.
policies: [cli-language]
instruction: skills/codex-system
knowledge: [agent-briefs]
