name: tdd
type: skill
description: Builds in cycles of failing test, code and refactoring. Use for "write the test first", 「TDDで実装して」.
instruction: skills/tdd
knowledge: [test-design]
