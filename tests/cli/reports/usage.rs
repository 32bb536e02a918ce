//! `report usage`: what it calls unused, and its commands.

use std::ops::RangeInclusive;

use serde_json::{Value, json};

use crate::support::Sandbox;
use crate::support::log::{audited, days_ago};

const FILE: &str = "---\nname: mine\ndescription: Does a thing.\n---\nBody\n";

/// Things from a package and things made by hand, and the inventory that a session takes of them.
fn stocked() -> (Sandbox, Value) {
    let sandbox = Sandbox::new();
    let manifest = json!({
        "skills": ["skills/ship"],
        "agents": ["agents/dba.md"],
        "mcp_servers": { "my-docs": { "command": "true" } },
        "hooks": { "Stop": [{ "command": "true" }], "SessionStart": [{ "builtin": "log-usage" }] },
    });
    let (ship, dba) = (FILE.replace("mine", "ship"), FILE.replace("mine", "dba"));
    sandbox.package(
        "team",
        manifest,
        &[("skills/ship/SKILL.md", &ship), ("agents/dba.md", &dba)],
    );
    sandbox.orchex("setup all --source ../catalog").ok();
    sandbox.write(".claude/skills/my own/SKILL.md", FILE);
    sandbox.write(".claude/rules/style.md", "Be brief.\n");
    sandbox.replay("SessionStart");
    let items = sandbox.logged("inventory", "items")[0][0].take();
    sandbox.remove(".claude/logs");
    (sandbox, items)
}

fn day(number: i64) -> String {
    jiff::Timestamp::from_second(1_600_000_000 + number * 86_400)
        .unwrap()
        .to_string()
}

fn sessions(sandbox: &Sandbox, items: &Value, days: RangeInclusive<i64>) {
    for number in days {
        sandbox.log(
            &day(number),
            &json!({ "type": "inventory", "items": items }),
        );
    }
}

fn unused(sandbox: &Sandbox) -> String {
    let report = sandbox.report("usage");
    let names = report["unused"]
        .as_array()
        .unwrap()
        .iter()
        .map(|row| row["name"].as_str().unwrap());
    let mut names: Vec<_> = names.collect();
    names.sort_unstable();
    names.join(",")
}

#[test]
fn hooks_get_90_days_and_the_rest_180() {
    let (sandbox, items) = stocked();
    sessions(&sandbox, &items, 0..=89);
    assert_eq!(unused(&sandbox), "");
    sandbox.log(
        &day(89),
        &json!({ "type": "hook", "ran": { "team/log-usage": 1 } }),
    );
    sandbox.log(&day(89), &json!({ "type": "mcp", "name": "my_docs" }));
    sandbox.log(&day(89), &json!({ "type": "cli_call", "agent": "dba" }));
    sessions(&sandbox, &items, 90..=90);
    assert_eq!(unused(&sandbox), "team/true");
    sessions(&sandbox, &items, 91..=179);
    assert_eq!(unused(&sandbox), "team/log-usage,team/true");
    sessions(&sandbox, &items, 180..=180);
    assert_eq!(
        unused(&sandbox),
        "my own,ship,style,team/log-usage,team/true"
    );
    sandbox
        .orchex("report usage")
        .ok()
        .says("covers 181 days")
        .says("orchex disable team/true");
}

#[test]
fn time_that_the_log_did_not_watch_does_not_count() {
    let (sandbox, items) = stocked();
    sessions(&sandbox, &items, 0..=1);
    for number in 2..200 {
        sandbox.log(&day(number), &json!({ "type": "cli_call" }));
    }
    sessions(&sandbox, &items, 200..=201);
    assert_eq!(unused(&sandbox), "", "logging was off");
    sessions(&sandbox, &json!([]), 202..=400);
    assert_eq!(unused(&sandbox), "", "no session has had them since");
    sessions(&sandbox, &items, 401..=402);
    assert_eq!(unused(&sandbox), "", "they have only just come back");
}

#[test]
fn use_that_no_event_shows_is_not_disuse() {
    let (sandbox, items) = stocked();
    sessions(&sandbox, &items, 0..=180);
    sandbox.write(
        ".claude/agents/new.md",
        "---\nname: new\ndescription: New.\nskills: [ship]\n---\n",
    );
    sandbox.write(
        ".claude/settings.local.json",
        r#"{"hooks":{"Stop":[{"hooks":[{"command":"true"}]}]}}"#,
    );
    for (client, left) in [
        ("claude", "my own,my-docs,style"),
        ("gemini", "my own,my-docs"),
        ("codex", "my-docs"),
    ] {
        sandbox.log(
            &day(180),
            &json!({ "type": "session_start", "client": client }),
        );
        assert_eq!(
            unused(&sandbox),
            format!("dba,{left},team/log-usage,team/true")
        );
    }
    sandbox
        .orchex("report usage")
        .says("cannot see the 1 hook")
        .says("Codex does not report");
}

#[cfg(unix)]
#[test]
fn the_removal_commands_work() {
    let (sandbox, items) = stocked();
    sessions(&sandbox, &items, 0..=180);
    let report = sandbox.report("usage");
    assert_eq!(report["unused"].as_array().unwrap().len(), 7);
    for row in report["unused"].as_array().unwrap() {
        assert_eq!(
            row["context_tokens"] == 0,
            row["kind"] == "hook" || row["kind"] == "mcp",
            "{row}"
        );
        sandbox.sh(row["remove"].as_str().unwrap()).ok();
    }
    sandbox.orchex("check").ok();
    assert_eq!(sandbox.report("usage")["items"], json!([]));
}

#[cfg(unix)]
#[test]
fn a_repeated_failure_comes_with_a_guard_that_stops_it() {
    let sandbox = audited();
    sandbox.orchex("install guardrails").ok();
    let line = "cd web && ./publish --to 'the moon' 2>&1 | tail -5";
    for (command, times) in [(line, 3), ("./rare", 2)] {
        for _ in 0..times {
            sandbox.log(
                &days_ago(0),
                &json!({ "type": "failure", "command": command }),
            );
        }
    }
    let candidates = sandbox.report("usage")["guard_candidates"].take();
    assert_eq!(candidates.as_array().unwrap().len(), 1);
    sandbox
        .sh(candidates[0]["add"].as_str().unwrap())
        .ok()
        .says("no-publish");
    sandbox
        .replay_with(
            "PreToolUse-Bash",
            json!({ "tool_input": { "command": line } }),
        )
        .says("\"deny\"");
}
