name: verify
type: skill
description: Checks the claims, figures and links in a text. Use for "fact-check this", 「裏を取って」.
policies: [factual-writing]
instruction: skills/verify
