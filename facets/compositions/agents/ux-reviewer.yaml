name: ux-reviewer
type: agent
description: Reviews user flows for usability, accessibility and wording. Use after changing screens, forms, error messages or a CLI's output.
frontmatter:
  tools: "Read, Grep, Glob"
persona: reviewer
policies: [factual-writing]
output_contracts: [tiered-review]
instruction: agents/ux-reviewer
