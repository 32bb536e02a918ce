name: agent-routing-policy
type: rule
description: Says how to act on a routing hint and how to reach an agent's tool. Use when a prompt carries an [orchex route] hint or work goes to another CLI.
instruction: rules/agent-routing-policy
