name: startproject
type: skill
description: Takes a large feature from research through requirements, plan, implementation and review with several agents. Use when starting work that spans components or sessions.
policies: [dialog-rules]
instruction: skills/startproject
knowledge: [plans-format, agent-briefs]
