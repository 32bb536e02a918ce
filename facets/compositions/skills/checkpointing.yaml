name: checkpointing
type: skill
description: Saves where the work stands, with decisions and dead ends, or resumes from such a record. Use when pausing long work, before clearing context, or to find reusable lessons.
frontmatter:
  argument-hint: "[full | resume | patterns]"
instruction: skills/checkpointing
scripts: [change-summary.sh]
