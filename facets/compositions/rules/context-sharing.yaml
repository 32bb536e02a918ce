name: context-sharing
type: rule
description: Says what subagents inherit and what a brief has to supply. Use when starting a subagent or reporting back as one.
instruction: rules/context-sharing
