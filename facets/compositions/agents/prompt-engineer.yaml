name: prompt-engineer
type: agent
description: Writes and repairs prompts. Use when a model ignores instructions.
frontmatter:
  tools: "Read, Grep, Glob, Edit, Write"
persona: prompt-author
policies: [factual-writing]
instruction: agents/prompt-engineer
