name: plan-build-evaluate
type: skill
description: Runs a task through separate planner, generator and evaluator agents; the user approves plan and result. Use when work must be checked by an agent that did not write it.
policies: [dialog-rules]
instruction: skills/plan-build-evaluate
knowledge: [agent-briefs, plans-format]
