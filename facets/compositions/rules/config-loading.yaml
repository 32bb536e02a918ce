name: config-loading
type: rule
description: Explains the three config layers and where a setting or generated file is changed. Use when reading or editing orchex config, facets, skills, rules or agents.
frontmatter:
  paths:
    - ".claude/orchestra.json"
    - ".claude/config/**"
    - ".claude/facets/**"
    - ".claude/skills/*/SKILL.md"
    - ".claude/rules/**"
    - ".claude/agents/**"
instruction: rules/config-loading
