name: stocktake
type: skill
description: Audits the harness for dead, unused, stale and contradictory parts, and proposes cuts. Use when asked to review or slim down CLAUDE.md, rules, skills or hooks, or quarterly.
instruction: skills/stocktake
