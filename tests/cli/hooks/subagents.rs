//! The plan gate, what subagents hand on, and whose state that is.

use std::thread;

use filetime::FileTime;
use serde_json::json;

use super::with;
use crate::support::{Run, Sandbox};

fn start(sandbox: &Sandbox, session: &str, agent: &str) -> Run {
    sandbox.replay_with(
        "PreToolUse-Agent",
        json!({ "session_id": session, "tool_input": { "subagent_type": agent } }),
    )
}

#[test]
fn implementers_wait_until_the_user_has_spoken() {
    let sandbox = with("core");
    let planner = json!({ "tool_input": { "subagent_type": "planner" } });
    sandbox
        .replay_with("PostToolUse-Agent-background", planner.clone())
        .stays_silent();
    start(&sandbox, "one", "tester").stays_silent();

    sandbox
        .replay_with("SubagentStop", json!({ "agent_type": "Plan" }))
        .stays_silent();
    sandbox
        .replay("UserPromptSubmit-task-notification")
        .tells_model("A plan is waiting");
    sandbox
        .replay("UserPromptSubmit-task-notification")
        .stays_silent();
    start(&sandbox, "one", "tester")
        .decides("deny")
        .because("A plan is waiting");
    start(&sandbox, "one", "code-reviewer").stays_silent();
    start(&sandbox, "one", "general-purpose")
        .tells_model("A plan is waiting")
        .omits("deny");
    start(&sandbox, "one", "general-purpose").stays_silent();
    sandbox.replay("UserPromptSubmit").stays_silent();
    start(&sandbox, "one", "tester").stays_silent();

    sandbox
        .replay_with("PostToolUse-Agent", planner)
        .tells_model("A plan is waiting");
    start(&sandbox, "one", "debugger")
        .decides("deny")
        .because("debugger");
}

#[test]
fn a_result_is_handed_on_once_with_its_task() {
    let sandbox = with("core");
    sandbox.replay("SubagentStart").stays_silent();
    for name in [
        "SubagentStop",
        "PostToolUse-Agent",
        "SubagentStop-internal",
        "PostToolUse-Agent-background",
    ] {
        sandbox.replay(name).stays_silent();
    }
    sandbox.replay_with(
        "SubagentStop",
        json!({ "agent_id": "a728b1675408e9faa", "last_assistant_message": "late" }),
    );
    let run = sandbox.replay("SubagentStart");
    let run = run.tells_model(
        "first:\n- reviewer (Review later): late\n- reviewer (Review): review finished",
    );
    assert_eq!(run.stdout.matches("\\n- ").count(), 2);
}

#[test]
fn only_the_latest_results_and_files_are_handed_on() {
    let sandbox = with("core");
    for index in 0..21 {
        let answer = format!("<{index}>{}the end", "é".repeat(300));
        sandbox.replay_with(
            "SubagentStop",
            json!({ "agent_id": index.to_string(), "last_assistant_message": answer }),
        );
        sandbox.save(&format!("file-{index}.txt"), "");
    }
    sandbox.save(".claude/notes.md", "");
    sandbox.save("../outside.txt", "");
    let run = sandbox
        .replay("SubagentStart")
        .tells_model("<16>")
        .tells_model("file-1.txt");
    run.omits("<15>")
        .omits("the end")
        .omits("file-0.txt")
        .omits("notes.md")
        .omits("outside");
}

#[test]
fn parallel_hooks_of_one_session_lose_nothing() {
    let sandbox = &with("core");
    thread::scope(|scope| {
        for index in 0..12 {
            scope.spawn(move || sandbox.save(&format!("{index}.txt"), ""));
        }
    });
    assert_eq!(
        sandbox
            .replay("SubagentStart")
            .stdout
            .matches(".txt")
            .count(),
        12
    );
}

#[test]
fn two_sessions_neither_share_nor_erase_state() {
    let sandbox = with("core");
    sandbox.replay_with("SubagentStop", json!({ "agent_type": "planner" }));
    start(&sandbox, "two", "tester").stays_silent();
    for name in [
        "SessionStart",
        "SubagentStart",
        "UserPromptSubmit",
        "SessionEnd",
    ] {
        sandbox
            .replay_with(name, json!({ "session_id": "two" }))
            .stays_silent();
    }
    start(&sandbox, "one", "tester")
        .decides("deny")
        .because("plan");
    sandbox
        .replay("SubagentStart")
        .tells_model("review finished");
}

#[test]
fn the_end_removes_own_and_abandoned_state() {
    let sandbox = with("core");
    for session in ["one", "old", "live"] {
        sandbox.replay_with("SubagentStop", json!({ "session_id": session }));
    }
    filetime::set_file_mtime(
        sandbox.path(".claude/state/sessions/old"),
        FileTime::from_unix_time(1, 0),
    )
    .unwrap();
    sandbox.replay("SessionEnd").stays_silent();
    let left = ["one", "old", "live"]
        .map(|session| sandbox.exists(&format!(".claude/state/sessions/{session}")));
    assert_eq!(left, [false, false, true]);
}

#[test]
fn the_gate_also_holds_a_delegated_implementer_until_a_question_is_answered() {
    let sandbox = with("core");
    let delegate = |agent: &str| {
        let command = format!("orchex delegate {agent} --tool codex 'do it'");
        sandbox.replay_with(
            "PreToolUse-Bash",
            json!({ "tool_input": { "command": command } }),
        )
    };
    sandbox.replay_with("SubagentStop", json!({ "agent_type": "planner" }));
    delegate("frontend-dev")
        .decides("deny")
        .because("frontend-dev");
    delegate("architect").stays_silent();
    sandbox
        .replay_with(
            "PostToolUse-Read",
            json!({ "tool_name": "AskUserQuestion" }),
        )
        .stays_silent();
    delegate("frontend-dev").stays_silent();
}
