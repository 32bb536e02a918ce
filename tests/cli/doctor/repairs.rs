//! What `--fix` writes, and what it must leave alone.

use serde_json::json;

use super::{SETTINGS, findings, ids, project};
use crate::support::{Sandbox, assert_same};

const FAULTY: &str = r#"{"permissions": {"deny": ["Write(/a)"]}}"#;

#[test]
fn a_repair_keeps_the_layout_and_the_old_file() {
    let old = "\u{feff}{\r\n\t// why\r\n\t\"env\": {\"A\":\"//b\"}, // and\r\n\
         \t\"permissions\": { \"deny\": [\"Write(/a)\",  \"Bash(rm -rf)\",] }\r\n}\r\n";
    let new = "\u{feff}{\r\n\t\"env\": {\"A\":\"//b\"},\r\n\
         \t\"permissions\": { \"deny\": [\"Edit(/a)\",  \"Bash(rm -rf *)\"] }\r\n}\r\n";
    let sandbox = project(&[(SETTINGS, old)]);
    let report = sandbox.orchex("doctor --fix --json").ok().json();
    assert_eq!(sandbox.read(SETTINGS), new);
    assert_eq!(
        ids(report["fixed"].as_array().unwrap()),
        "deny-exact deny-write json-syntax"
    );
    assert_eq!(
        sandbox.read(&format!(
            "{}/{SETTINGS}",
            report["backups"].as_str().unwrap()
        )),
        old
    );
}

#[test]
fn what_moves_joins_what_is_there() {
    let handler = |command: &str| json!({ "type": "command", "command": command });
    let old = json!({
        "agent": {
            "permissions": {
                "allowedCommands": ["git"],
                "allowedDirectories": ["../lib"],
                "allowedDomains": ["a.example"],
                "deny": ["Read(/b)"],
                "secretPaths": ["c"],
            },
        },
        "permissions": { "deny": ["Read(/a)"] },
        "hooks": { "PreToolUse": [{ "hooks": [handler("echo a")] }] },
        "PreToolUse": [{ "matcher": "Bash(git push:*)", "type": "command", "command": "echo b" }],
        "mcpServers": { "new": { "command": "sh" } },
    });
    let sandbox = project(&[
        (SETTINGS, &*format!("{old:#}")),
        (
            ".mcp.json",
            r#"{"mcpServers": {"old": {"command": "git"}}}"#,
        ),
    ]);
    sandbox.orchex("doctor --fix").ok();
    let new = json!({
        "permissions": {
            "deny": ["Read(/a)", "Read(/b)"],
            "allow": ["Bash(git *)"],
            "additionalDirectories": ["../lib"],
            "secretPaths": ["c"],
        },
        "sandbox": { "network": { "allowedDomains": ["a.example"] } },
        "hooks": {
            "PreToolUse": [
                { "hooks": [handler("echo a")] },
                {
                    "matcher": "Bash",
                    "hooks": [{ "type": "command", "command": "echo b", "if": "Bash(git push:*)" }],
                },
            ],
        },
    });
    assert_eq!(sandbox.json(SETTINGS), new);
    assert_eq!(
        sandbox.json(".mcp.json"),
        json!({ "mcpServers": { "old": { "command": "git" }, "new": { "command": "sh" } } })
    );
}

#[track_caller]
fn assert_untouched(sandbox: &Sandbox, line: &str, code: i32) {
    let before = sandbox.snapshot_of("../");
    sandbox.orchex(line).exits(code);
    assert_same(&before, &sandbox.snapshot_of("../"));
}

#[test]
fn personal_files_and_silenced_findings_stay() {
    let sandbox = project(&[
        (
            ".claude/settings.local.json",
            r#"{"mcpServers": {"a": {"command": "sh"}},}"#,
        ),
        (".claude/rules/a.local.md", "---\nglobs: a\n---\n"),
        ("../home/.claude/settings.json", FAULTY),
    ]);
    assert_untouched(&sandbox, "doctor --fix", 1);
    assert_untouched(&sandbox, "doctor --fix --project ../home", 1);
    assert_untouched(
        &project(&[(SETTINGS, FAULTY)]),
        "doctor --fix --ignore deny-write",
        0,
    );
}

#[test]
#[cfg(unix)]
fn a_link_does_not_lead_a_repair_astray() {
    for target in ["../outside.json", "mine.local.json"] {
        let sandbox = project(&[(target, FAULTY), (".claude/keep", "")]);
        std::os::unix::fs::symlink(sandbox.path(target), sandbox.path(SETTINGS)).unwrap();
        assert_untouched(&sandbox, "doctor --fix", 1);
    }
}

#[test]
fn generated_files_and_entries_stay() {
    let sandbox = Sandbox::new();
    let manifest = json!({ "rules": ["rules/a.md"], "permissions": { "deny": ["Bash(rm -rf)"] } });
    sandbox.package("team", manifest, &[("rules/a.md", "---\nglobs: a\n---\n")]);
    sandbox.orchex("setup all --source ../catalog").ok();
    assert_eq!(
        ids(&findings(&sandbox)),
        "deny-exact rule-globs subfolder-start"
    );
    assert_untouched(&sandbox, "doctor --fix", 0);
}
