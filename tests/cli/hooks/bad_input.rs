//! Whatever arrives, a hook exits with 0, blocks nothing by accident, and says what is off.

use serde_json::{Value, json};

use super::with;

#[test]
fn unreadable_stdin_is_reported() {
    let sandbox = with("quality-gates");
    let inputs: [&[u8]; 6] = [
        b"",
        b"{\"tool_name\":\"Ba",
        b"\xff\xfe\0",
        b"[]",
        &vec![b'['; 100_000],
        &vec![b' '; (64 << 20) + 1],
    ];
    for input in inputs {
        sandbox
            .orchex_with_stdin("hook PreToolUse", input)
            .ok()
            .only_tells_user("no hook or guard ran");
    }
}

#[test]
fn unknown_flags_and_stray_bytes_are_passed_over() {
    let sandbox = with("core");
    sandbox.write("Plans.md", "- [ ] Ship it\n");
    for line in [
        "hook SessionStart --new",
        "hook --new=1 SessionStart -x",
        "hook --project . SessionStart",
        "hook",
    ] {
        let payload =
            b"{\"hook_event_name\":\"SessionStart\",\"source\":\"startup\",\"x\":\"\xff\"}";
        sandbox
            .orchex_with_stdin(line, payload)
            .ok()
            .tells_model("Ship it");
    }
}

#[test]
fn a_field_of_any_type_is_harmless() {
    let sandbox = with("quality-gates");
    for name in [
        "PreToolUse-Read",
        "PostToolUse-Edit",
        "PostToolUse-Agent",
        "PostToolUse-Bash",
        "SubagentStop",
        "Stop",
    ] {
        for odd in [Value::Null, json!(7), json!([{}]), json!("\0")] {
            let keys = [
                "session_id",
                "cwd",
                "tool_input",
                "tool_response",
                "agent_type",
                "background_tasks",
            ];
            let fields = keys
                .iter()
                .map(|key| ((*key).to_owned(), odd.clone()))
                .collect();
            sandbox
                .replay_with(name, Value::Object(fields))
                .omits("crashed")
                .omits("failed")
                .omits("ecision");
        }
    }
}

#[test]
fn a_broken_config_is_named_and_the_defaults_hold() {
    let sandbox = with("core");
    sandbox.write("Plans.md", "- [ ] Ship it\n");
    for text in ["markers: [", "max_display_tasks: many"] {
        sandbox.write(".claude/config/core/task-memory.local.yaml", text);
        sandbox
            .replay("SessionStart")
            .tells_model("Ship it")
            .says("task-memory.local.yaml");
    }
    sandbox.write(".claude/orchestra.json", "{");
    sandbox
        .replay("SessionStart")
        .tells_model("Ship it")
        .says("orchestra.json");
}

#[test]
fn an_unreadable_plan_leaves_the_other_hooks_working() {
    let sandbox = with("quality-gates");
    sandbox.write("Plans.md/file", "");
    sandbox.replay("SessionStart").only_tells_user("Plans.md");
    sandbox.save("a.txt", "").stays_silent();
    sandbox.replay("PreCompact").stays_silent();
    sandbox.replay("SessionStart-compact").tells_model("a.txt");
    sandbox.replay("Stop").only_tells_user("1 edited file");
}

#[test]
fn a_session_id_is_no_path() {
    let sandbox = with("core");
    sandbox.write(".claude/state/sessions/other/journal", "");
    for id in ["", ".", "..", "../../..", "x/../other"] {
        sandbox
            .replay_with("SubagentStop", json!({ "session_id": id }))
            .stays_silent();
        sandbox
            .replay_with("SessionEnd", json!({ "session_id": id }))
            .stays_silent();
    }
    let left: Vec<_> = sandbox
        .snapshot_of(".claude/state/sessions")
        .into_keys()
        .collect();
    assert_eq!(left, ["other/", "other/journal"]);
}

#[test]
fn an_unknown_client_is_named() {
    let sandbox = with("core");
    let payload = sandbox.payload("PreToolUse-Bash", json!({}));
    let run = sandbox
        .orchex_with_stdin("hook PreToolUse --client nonesuch", payload.to_string())
        .says("nonesuch");
    assert_ne!(run.code, Some(2), "that would block the call");
}
