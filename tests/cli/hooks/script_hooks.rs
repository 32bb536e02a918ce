//! A package's own hooks.

use serde_json::{Value, json};

use super::with_team;
use crate::support::Sandbox;

const BASH: &str = "PreToolUse-Bash";

/// One hook for each body, in `0.sh`, `1.sh` and so on.
fn scripts(event: &str, bodies: &[&str]) -> Sandbox {
    let names: Vec<String> = (0..bodies.len())
        .map(|index| format!("{index}.sh"))
        .collect();
    let hooks: Vec<Value> = names
        .iter()
        .map(|name| json!({ "file": name, "timeout": 60 }))
        .collect();
    let sandbox = with_team(json!({ "hooks": { event: hooks } }), &[]);
    for (index, body) in bodies.iter().enumerate() {
        rewrite(&sandbox, index, body);
    }
    sandbox
}

fn rewrite(sandbox: &Sandbox, index: usize, body: &str) {
    sandbox.write(&format!("../catalog/packages/team/hooks/{index}.sh"), body);
}

fn prints(output: &Value) -> String {
    format!("echo '{output}'")
}

fn decides(decision: &str) -> String {
    prints(&json!({
        "hookSpecificOutput": {
            "permissionDecision": decision,
            "permissionDecisionReason": decision,
        },
    }))
}

#[test]
fn any_language_runs_without_an_executable_bit() {
    let files = [
        ("hooks/a.sh", "echo by extension"),
        ("hooks/b", "#!/usr/bin/env sh\necho by shebang"),
        ("hooks/c.py", "#!/nowhere/sh\necho by name"),
        ("hooks/d.py", "print('by', 'python')"),
    ];
    let hooks = json!(["a.sh", "b", "c.py", { "command": "echo inline" }, "d.py"]);
    let sandbox = with_team(json!({ "hooks": { "SessionStart": hooks } }), &files);
    let run = sandbox
        .replay("SessionStart")
        .tells_model("by extension\n\nby shebang\n\nby name\n\ninline");
    if which::which("python3").is_ok() {
        run.tells_model("by python");
    }
}

#[test]
fn a_script_gets_the_payload_its_folders_and_the_clients_directory() {
    let body = concat!(
        "cat > payload; ",
        r#"cat "$CLAUDE_PROJECT_DIR/a" "$AI_ORCHESTRA_DIR/b" "$CLAUDE_PLUGIN_ROOT/c""#
    );
    let sandbox = scripts("UserPromptSubmit", &[body]);
    for (path, text) in [
        ("a", "1"),
        ("../catalog/b", "2"),
        ("../catalog/packages/team/c", "3"),
        ("sub/x", ""),
    ] {
        sandbox.write(path, text);
    }
    let fields =
        json!({ "cwd": sandbox.path("sub"), "prompt": "$(touch marker) é", "unheard_of": [1] });
    sandbox
        .replay_with("UserPromptSubmit", fields.clone())
        .tells_model("123");
    assert_eq!(
        sandbox.json("sub/payload"),
        sandbox.payload("UserPromptSubmit", fields.clone())
    );
}

#[test]
fn matchers_mean_what_they_mean_to_the_client() {
    let matchers = ["Bash", "Edit|Write", "Bas", "mcp__x__.*", "Task", "*"];
    let hooks = matchers.map(|matcher| {
        json!({
            "command": format!("echo '<{matcher}>' >&2; exit 2"),
            "matcher": matcher,
        })
    });
    let sandbox = with_team(json!({ "hooks": { "PreToolUse": hooks } }), &[]);
    for (tool, reached) in [
        ("Bash", 0),
        ("Write", 1),
        ("mcp__x__y", 3),
        ("Agent", 4),
        ("MultiEdit", 5),
    ] {
        let run = sandbox.replay_with(BASH, json!({ "tool_name": tool }));
        let seen = matchers.map(|matcher| run.stdout.contains(&format!("<{matcher}>")));
        assert_eq!(
            seen,
            std::array::from_fn(|index| index == reached || index == 5),
            "{tool}"
        );
    }
}

#[test]
fn scripts_run_side_by_side_and_answer_in_the_manifests_order() {
    // Each end of a FIFO waits for the other.
    let sandbox = scripts(
        "SessionStart",
        &["cat fifo", "echo first > fifo; echo second"],
    );
    sandbox.sh("mkfifo fifo").ok();
    sandbox
        .replay("SessionStart")
        .tells_model("first\n\nsecond");
}

#[test]
fn a_hanging_script_is_reported_and_the_others_still_count() {
    let hooks = json!([
        { "command": "cat fifo | cat", "timeout": 1 },
        { "command": "echo no >&2; exit 2", "timeout": 0 },
    ]);
    let sandbox = with_team(json!({ "hooks": { "PreToolUse": hooks } }), &[]);
    sandbox.sh("mkfifo fifo").ok();
    sandbox
        .replay(BASH)
        .decides("deny")
        .because("no")
        .says("timed out after 1s");
}

#[test]
fn the_strictest_answer_wins_and_silence_is_no_allow() {
    let sandbox = scripts("PreToolUse", &["", "echo chatter"]);
    sandbox.replay(BASH).stays_silent();
    for (first, second, outcome) in [
        ("allow", "allow", "allow"),
        ("ask", "allow", "ask"),
        ("ask", "deny", "deny"),
    ] {
        rewrite(&sandbox, 0, &decides(first));
        rewrite(&sandbox, 1, &decides(second));
        sandbox.replay(BASH).decides(outcome).because(outcome);
    }
    rewrite(&sandbox, 0, "");
    let both = json!({
        "decision": "block",
        "reason": "no",
        "continue": null,
        "hookSpecificOutput": { "permissionDecision": "allow" },
    });
    rewrite(&sandbox, 1, &prints(&both));
    sandbox.replay(BASH).decides("deny").because("no");
}

#[test]
fn other_fields_reach_the_client_and_contexts_share_its_cap() {
    let context = |text: &str| json!({ "hookSpecificOutput": { "additionalContext": text } });
    let rewritten = json!({
        "systemMessage": "note",
        "hookSpecificOutput": { "updatedInput": { "command": "ls" } },
    });
    let sandbox = scripts(
        "PreToolUse",
        &[
            &prints(&context(&"x".repeat(30_000))),
            &prints(&context("short")),
            &prints(&rewritten),
        ],
    );
    let output = sandbox.replay(BASH).tells_model("short").json();
    let specific = &output["hookSpecificOutput"];
    assert!(
        specific["additionalContext"]
            .as_str()
            .unwrap()
            .chars()
            .count()
            <= 10_000
    );
    assert_eq!(
        [
            &output["systemMessage"],
            &specific["updatedInput"]["command"],
            &specific["hookEventName"]
        ],
        [
            "note\norchex: the hooks' context is cut from 30009 characters to the 10000 that one \
             answer can hold",
            "ls",
            "PreToolUse"
        ]
    );
}

#[test]
fn a_failure_is_reported_and_never_blocks() {
    let sandbox = scripts("PreToolUse", &[]);
    sandbox.package("team", json!({ "hooks": { "PreToolUse": ["0.sh"] } }), &[]);
    sandbox.replay(BASH).only_tells_user("does not exist");
    for (body, report) in [
        ("echo the cause >&2; exit 1", "the cause"),
        ("no-such-program", "exited with 127"),
        ("kill -9 $$", "was killed"),
        ("if then", "exited with 2"),
        ("true\r\nexit 0\r\n", "exited with 2"),
        ("echo '{\"decision\":'", "malformed JSON"),
        (
            "echo hello; echo '{\"decision\":\"block\"}'",
            "before its JSON",
        ),
        ("echo '{\"decision\":\"maybe\"}'", "no decision"),
        ("echo '{\"continue\":\"no\"}'", "`continue`"),
        (
            "echo '{\"additionalContext\":\"x\"}'",
            "outside `hookSpecificOutput`",
        ),
    ] {
        rewrite(&sandbox, 0, body);
        sandbox
            .replay(BASH)
            .only_tells_user(report)
            .says("team/0.sh");
    }
}

#[test]
fn a_block_may_quote_another_files_syntax_error() {
    let sandbox = scripts("PostToolUse", &["sh -n broken.sh || exit 2"]);
    sandbox
        .save("broken.sh", "if then")
        .decides("block")
        .because("broken.sh");
}

#[test]
fn only_a_block_keeps_a_turn_going() {
    let sandbox = scripts("Stop", &["echo go on >&2; exit 2"]);
    sandbox.replay("Stop").decides("block").because("go on");
    for body in [decides("ask"), prints(&json!({ "decision": "ask" }))] {
        rewrite(&sandbox, 0, &body);
        sandbox.replay("Stop").only_tells_user("PreToolUse");
    }
}

#[test]
fn an_event_that_we_never_heard_of_works() {
    let sandbox = scripts("MoonRise", &["echo seen"]);
    assert!(
        sandbox
            .read(".claude/settings.json")
            .contains("orchex hook MoonRise")
    );
    assert_eq!(
        sandbox.orchex_with_stdin("hook MoonRise", "{}").ok().stdout,
        "seen\n"
    );
}

#[test]
fn disable_outlasts_a_sync() {
    let sandbox = scripts("SessionStart", &["echo hello"]);
    sandbox.orchex("disable team").ok();
    sandbox.orchex("sync").ok();
    sandbox.replay("SessionStart").stays_silent();
    sandbox.orchex("enable team").ok();
    sandbox.replay("SessionStart").tells_model("hello");
}
