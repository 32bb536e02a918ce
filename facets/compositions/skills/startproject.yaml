name: startproject
type: skill
description: Runs a multi-session feature from research to review. Use for "start a new feature", 「新機能の開発を始めたい」.
policies: [dialog-rules]
instruction: skills/startproject
knowledge: [plans-format, agent-briefs]
