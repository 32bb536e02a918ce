name: design-tracker
type: skill
description: Records a design decision as an ADR with its reasons and rejected options. Use when a hard-to-reverse choice has just been settled, even unasked, or when asked why one was made.
policies: [factual-writing]
instruction: skills/design-tracker
