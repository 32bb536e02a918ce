name: general-purpose
type: agent
description: Searches, researches and does multi-step tasks. Use when no specialist fits.
# No `tools`: it replaces the client's agent of this name, which has them all.
persona: implementer
policies: [routed-work, cli-language, project-standard]
instruction: agents/general-purpose
