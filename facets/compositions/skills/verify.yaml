name: verify
type: skill
description: Checks the claims, figures, commands and links in a text against their sources and tags what is unverified. Use when asked to fact-check, or before sharing a report or docs.
policies: [factual-writing]
instruction: skills/verify
