name: general-purpose
type: agent
description: "Carries out a self-contained task: searches, scripts, config, code in any language. Use when no specialist agent fits the work."
frontmatter:
  tools: "Read, Grep, Glob, Edit, Write, Bash, WebSearch, WebFetch"
persona: implementer
policies: [routed-work, cli-language, code-quality]
instruction: agents/general-purpose
