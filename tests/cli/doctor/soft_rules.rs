//! Bans in prose, and what backs them.

use super::{SETTINGS, findings, project};
use crate::support::Sandbox;

/// The fix of each soft rule.
fn remedies(sandbox: &Sandbox) -> Vec<String> {
    let soft = findings(sandbox)
        .into_iter()
        .filter(|finding| finding["id"] == "soft-rule");
    soft.map(|finding| finding["fix"].as_str().unwrap().into())
        .collect()
}

#[test]
fn a_ban_on_a_command_or_path_gets_its_guard() {
    for (line, expected) in [
        (
            "- **NEVER** run `npm publish`; use `npm run release`.",
            &["--command 'npm publish *'"][..],
        ),
        (
            "NEVER run git push --force on main.",
            &["--command 'git push --force *'"],
        ),
        (
            "Never use `pip install`, use `uv add` instead",
            &["--command 'pip install *'"],
        ),
        (
            "NEVER `git push` to `main` without asking.",
            &["--ask --command 'git push *'"],
        ),
        (
            "You MUST NOT edit `dist/` or `Cargo.lock`.",
            &["--path 'Cargo.lock'", "--path 'dist/'"],
        ),
        (
            "NEVER modify files in migrations/.",
            &["--path 'migrations/'"],
        ),
        ("NEVER read .env", &["Read(.env)"]),
        (
            "`terraform apply` は絶対に実行しないこと。",
            &["--command 'terraform apply *'"],
        ),
        (
            "git push --force は禁止",
            &["--command 'git push --force *'"],
        ),
        ("`vendor/` を編集してはいけない。", &["--path 'vendor/'"]),
        (
            "`npm publish` を実行しないでください",
            &["--command 'npm publish *'"],
        ),
        (
            "NEVER run `git commit --no-verify`",
            &["--command 'git commit * --no-verify *'"],
        ),
        (
            "NEVER run `cargo test` in parallel with the server",
            &["--ask --command 'cargo test *'"],
        ),
        (
            "NEVER edit any files in `dist/` by hand",
            &["--path 'dist/'"],
        ),
        ("NEVER write tests in `src/`", &[]),
        (
            "NEVER modify existing files in `db/migrations/`; add a new migration",
            &[],
        ),
        ("NEVER use `go` statements in handlers", &[]),
        ("NEVER use `any` or `console.log`.", &[]),
        (
            "NEVER make things up, and NEVER forget to run `git pull`.",
            &[],
        ),
        ("NEVER commit without running `cargo test`.", &[]),
        ("コミット前に `cargo test` を絶対に実行すること。", &[]),
        ("`any` の使用は禁止。", &[]),
        ("```\nNEVER run `npm publish`\n```", &[]),
    ] {
        let found = remedies(&project(&[("CLAUDE.md", line)]));
        let is_right = found.len() == expected.len()
            && found
                .iter()
                .zip(expected)
                .all(|(fix, part)| fix.contains(part));
        assert!(is_right, "{line}: {found:?}");
    }
}

#[test]
fn the_suggested_line_and_the_built_in_rules_settle_it() {
    let sandbox = project(&[(
        "CLAUDE.md",
        "NEVER run `npm publish`: it's final.\nNEVER edit `dist/`.\n",
    )]);
    let lines = remedies(&sandbox);
    assert_eq!(lines.len(), 2);
    for line in &lines {
        sandbox.sh(line).ok();
    }
    sandbox.write(
        ".claude/rules/git.md",
        "NEVER run `git reset --hard`.\nNEVER read `.env`.\n",
    );
    assert_eq!(remedies(&sandbox), [""; 0]);
    sandbox
        .orchex("config set guardrails rules.git-reset-hard off")
        .ok();
    assert_eq!(remedies(&sandbox).len(), 1);
}

#[test]
fn a_deny_rule_or_a_hook_of_ones_own_backs_a_ban() {
    for settings in [
        r#"{"permissions": {"deny": ["Bash(npm publish:*)"], "ask": ["Edit(/dist/**)"]}}"#,
        concat!(
            r#"{"hooks": {"PreToolUse": "#,
            r#"[{"hooks": [{"type": "command", "command": "sh check.sh"}]}]}}"#
        ),
    ] {
        let bans = "NEVER run `npm publish`.\nNEVER edit `dist/`.\n";
        let sandbox = project(&[
            ("CLAUDE.md", bans),
            (SETTINGS, settings),
            ("check.sh", "grep -E 'npm +publish|dist/'"),
        ]);
        assert_eq!(remedies(&sandbox), [""; 0], "{settings}");
    }
}
