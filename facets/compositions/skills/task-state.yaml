name: task-state
type: skill
description: Creates, lists and updates the tasks, phases and decisions in Plans.md. Use when asked what is left or what is next, or to add, start, finish or block a task.
instruction: skills/task-state
knowledge: [plans-format]
