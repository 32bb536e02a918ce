//! Copilot, Cursor and OpenCode, any mix of clients, and PowerShell. `tests/clients/` has the real
//! programs, except for Cursor and VS Code.

mod delivery;
mod guards;
mod powershell;

use serde_json::json;

use crate::support::Sandbox;

const GUARDS: &str = "guards:
  - id: golden
    deny: { path: golden/** }
  - id: deploy
    deny: { command: deploy * }
  - id: publish
    ask: { command: npm publish * }
  - id: docs
    deny: { tool: mcp__docs__.* }
  - id: tests
    before_stop: { run: 'false' }
";

/// With `guardrails`, the guards above, and a package that has one of each kind of item.
fn project(targets: &[&str]) -> Sandbox {
    let project = Sandbox::new();
    let manifest = json!({
        "depends": ["guardrails"],
        "rules": ["rules/always.md", "rules/api.md"],
        "skills": ["skills/ship"],
        "agents": ["agents/reader.md"],
        "commands": ["commands/go.md"],
        "mcp_servers": { "docs": { "command": "sh", "env": { "KEY": "${KEY}" } } },
        "permissions": { "deny": ["Bash(git push *)"], "ask": ["Bash(make *)"] },
    });
    let agent =
        "---\nname: Code Reader\ndescription: Reads.\ntools: Read, Bash(make test)\n---\nRead.\n";
    let files = [
        ("rules/always.md", "Install @types/node, always.\n"),
        ("rules/api.md", "---\npaths: [api/**]\n---\nVersion it.\n"),
        ("skills/ship/SKILL.md", "# Ships it\n"),
        ("agents/reader.md", agent),
        ("commands/go.md", "Go.\n"),
    ];
    project.package("kit", manifest, &files);
    project.write(
        ".claude/orchestra.json",
        json!({ "targets": targets }).to_string(),
    );
    project.write(".claude/guards.yaml", GUARDS);
    project.orchex("add ../catalog kit").ok();
    project
}
