name: tdd
type: skill
description: Builds behaviour in small cycles of failing test, passing code and refactoring. Use when asked for TDD, or for a bug or feature whose expected results can be stated first.
instruction: skills/tdd
knowledge: [test-design]
