name: prompt-engineer
type: agent
description: Writes and repairs prompts and tool descriptions, with test cases. Use when a model ignores instructions or answers inconsistently.
frontmatter:
  tools: "Read, Grep, Glob, Edit, Write"
persona: prompt-author
policies: [factual-writing]
instruction: agents/prompt-engineer
