name: stocktake
type: skill
description: Finds unused, stale or conflicting rules, skills and hooks. Use for "slim down CLAUDE.md", 「設定を棚卸しして」.
instruction: skills/stocktake
