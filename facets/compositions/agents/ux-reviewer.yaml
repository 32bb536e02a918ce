name: ux-reviewer
type: agent
description: Reviews usability, accessibility and wording. Use after changing what users see.
frontmatter:
  tools: "Read, Grep, Glob"
persona: reviewer
policies: [factual-writing]
output_contracts: [tiered-review]
instruction: agents/ux-reviewer
