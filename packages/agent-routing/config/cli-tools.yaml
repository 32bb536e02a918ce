# For the team: orchex config set agent-routing KEY VALUE. For yourself: cli-tools.local.yaml beside this file.
codex:
  enabled: true
  # Empty leaves the model to the CLI: model names age quickly.
  model: ""
  sandbox: { analysis: read-only, implementation: workspace-write }
  flags: []
  # Seconds.
  timeout: 600
gemini:
  enabled: true
  model: ""
  flags: []
  timeout: 600
subagent:
  # The `model:` of every agent that orchex owns, unless agents.<name>.model is set.
  default_model: inherit
language:
  cli_query: english
  user_output: auto
review:
  max_loops: 3
  pass_threshold: critical_zero
  auto_fix: true
# tool: codex, gemini, claude-direct, or auto for the first of Codex and Gemini that is there.
# Optional: sandbox (analysis by default), model (as a Claude subagent), cli_model and flags (for its CLI).
agents:
  ai-architect: { tool: auto }
  ai-dev: { tool: codex, sandbox: implementation }
  api-designer: { tool: claude-direct }
  architect: { tool: claude-direct }
  architecture-reviewer: { tool: claude-direct }
  auth-designer: { tool: claude-direct }
  backend-dev: { tool: codex, sandbox: implementation }
  backend-go-dev: { tool: codex, sandbox: implementation }
  backend-python-dev: { tool: codex, sandbox: implementation }
  code-reviewer: { tool: claude-direct }
  data-modeler: { tool: claude-direct }
  debugger: { tool: codex, sandbox: implementation }
  docs-writer: { tool: claude-direct, sandbox: implementation }
  frontend-dev: { tool: codex, sandbox: implementation }
  general-purpose: { tool: auto, sandbox: implementation }
  performance-reviewer: { tool: claude-direct }
  planner: { tool: claude-direct }
  prompt-engineer: { tool: claude-direct, sandbox: implementation }
  rag-engineer: { tool: codex, sandbox: implementation }
  requirements: { tool: claude-direct }
  researcher: { tool: gemini }
  security-reviewer: { tool: claude-direct }
  spec-reviewer: { tool: claude-direct }
  spec-writer: { tool: codex, sandbox: implementation }
  specialized-mcp-builder: { tool: claude-direct, sandbox: implementation }
  support-executive-summary-generator: { tool: claude-direct }
  tester: { tool: codex, sandbox: implementation }
  testing-reality-checker: { tool: claude-direct }
  ux-reviewer: { tool: claude-direct }
