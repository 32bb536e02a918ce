name: checkpointing
type: skill
description: Saves or resumes your own work in progress. Use for "save where we are", "pick up where we left off", 「作業を保存して」「続きから」.
frontmatter:
  argument-hint: "[full | resume | patterns]"
instruction: skills/checkpointing
