name: plan-build-evaluate
type: skill
description: Builds one task, judged by an agent that did not write it. Use for "build it and have it checked independently", 「実装して別のエージェントで評価して」.
policies: [dialog-rules]
instruction: skills/plan-build-evaluate
knowledge: [agent-briefs, plans-format]
