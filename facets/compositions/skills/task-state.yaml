name: task-state
type: skill
description: Lists and updates the tasks in Plans.md. Use for "what is next?", "mark it done", 「残りのタスクは？」.
instruction: skills/task-state
knowledge: [plans-format]
