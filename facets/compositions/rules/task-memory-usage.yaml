name: task-memory-usage
type: rule
description: Keeps Plans.md in the shape the session hook reads. Use when reading or editing the plan.
frontmatter:
  paths:
    - "Plans.md"
    - ".claude/Plans.md"
    - "**/Plans.md"
    - "**/Plans.archive.md"
instruction: rules/task-memory-usage
