//! `report failures`, on what real hook calls have logged.

use serde_json::{Value, json};

use crate::support::Sandbox;
use crate::support::log::audited;

fn rows(sandbox: &Sandbox) -> Value {
    let report = sandbox.report("failures");
    let row = |it: &Value| json!([it["kind"], it["name"], it["count"], it["sessions"]]);
    report["failures"]
        .as_array()
        .unwrap()
        .iter()
        .map(row)
        .collect()
}

#[test]
fn only_what_recurs_is_listed() {
    let sandbox = audited();
    sandbox
        .orchex("report failures")
        .ok()
        .says("No failure recurs");
    sandbox.orchex("install guardrails").ok();
    sandbox.failed("make docs", "once");
    sandbox.passed("pytest -q", "1 passed");
    for command in ["pytest -q", "pytest  -q", "pytest -q"] {
        sandbox.failed(command, "1 failed");
    }
    for session in ["a", "b"] {
        let input = json!({ "command": "orchex disable guardrails" });
        let call = json!({ "session_id": session, "tool_name": "Bash", "tool_input": input });
        sandbox.hook("PreToolUse", call);
    }

    let expected = json!([
        ["command", "pytest -q", 3, 1],
        ["guard", "protect-harness", 2, 2]
    ]);
    assert_eq!(rows(&sandbox), expected);
    let report = sandbox.report("failures");
    assert_eq!(report["failures"][1]["session_ids"], json!(["b", "a"]));
}

#[cfg(unix)]
#[test]
fn a_hook_is_one_failure_whatever_it_says() {
    let sandbox = audited();
    let hooks = json!({ "Stop": ["bad.sh", "good.sh"], "UserPromptSubmit": ["bad.sh"] });
    let files = [
        ("hooks/bad.sh", "echo $$ >&2; exit 1\n"),
        ("hooks/good.sh", "true\n"),
    ];
    sandbox.package("team", json!({ "hooks": hooks }), &files);
    sandbox.orchex("source add ../catalog").ok();
    sandbox.orchex("install team").ok();
    sandbox.replay("Stop");
    sandbox.prompt_hooks();
    assert_eq!(rows(&sandbox), json!([["hook", "team/bad.sh", 2, 1]]));
}

#[test]
fn a_secret_in_the_log_stays_there() {
    let sandbox = Sandbox::new();
    let event = json!({
        "type": "failure",
        "command": "API_KEY=swordfish deploy",
        "output": "password: swordfish",
    });
    for _ in 0..2 {
        sandbox.log("2020-03-01T10:00:00Z", &event);
    }
    for flag in ["", "--json", "--markdown"] {
        let run = sandbox.orchex(&format!("report failures {flag}"));
        run.ok().says("deploy").omits("swordfish");
    }
}
