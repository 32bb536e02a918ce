//! The hooks of `codex-suggestions`, `gemini-suggestions` and, without tmux, `tmux-monitor`.

use serde_json::{Value, json};

use super::project::{Project, hint};
use crate::support::decision;

fn write(project: &Project, session: &str, file: &str) -> Value {
    let input = json!({ "file_path": file, "content": "x" });
    project.answer(
        "claude/PreToolUse-Write",
        &json!({ "session_id": session, "tool_input": input }),
    )
}

#[test]
fn codex_is_suggested_once_for_a_structural_write_and_only_where_it_is_installed() {
    let project = Project::with("codex-suggestions");
    assert_eq!(write(&project, "without", "db/schema.sql"), Value::Null);
    project.program("../bin/codex", "");
    assert_eq!(write(&project, "a", "notes/scores.txt"), Value::Null);
    let answer = write(&project, "a", "db/schema.sql");
    assert!(
        hint(&answer).contains("--tool codex") && decision(&answer).is_empty(),
        "{answer}"
    );
    assert_eq!(write(&project, "a", "db/models.py"), Value::Null);
}

#[test]
fn codex_is_suggested_after_a_plan() {
    let project = Project::with("codex-suggestions");
    project.program("../bin/codex", "");
    let after = |agent: &str| {
        project.call(
            "claude/PostToolUse-Agent",
            &json!({ "subagent_type": agent }),
        )
    };
    assert!(!hint(&after("tester")).contains("Codex"));
    assert!(hint(&after("planner")).contains("Codex"));
}

#[test]
fn block_paths_hold_until_codex_was_consulted_in_that_session() {
    let project = Project::with("codex-suggestions");
    project
        .orchex(r#"config set codex-suggestions block_paths '["core/**"]'"#)
        .ok();
    let shell = |event: &str, command: &str| {
        project.answer(
            &format!("claude/{event}-Bash"),
            &json!({ "session_id": "a", "tool_input": { "command": command } }),
        )
    };
    assert_eq!(
        decision(&write(&project, "a", "core/a.txt")),
        "ask",
        "without Codex, the user decides"
    );
    project.program("../bin/codex", "");
    assert_eq!(decision(&write(&project, "a", "other/a.txt")), "");
    assert_eq!(
        decision(&shell("PreToolUse", "echo x > core/a.txt")),
        "deny"
    );
    assert_eq!(decision(&shell("PreToolUse", "cat core/a.txt")), "");

    let consult = "orchex delegate architect --tool codex 'is this sound?'";
    shell("PreToolUse", consult);
    shell("PostToolUseFailure", consult);
    shell(
        "PostToolUse",
        "echo codex exec; orchex delegate architect --tool codex --dry-run",
    );
    for (background, stdout) in [(true, ""), (false, "error: codex exited with 1")] {
        let input =
            json!({ "command": format!("{consult} 2>&1 | tail"), "run_in_background": background });
        let call = json!({
            "session_id": "a",
            "tool_input": input,
            "tool_response": { "stdout": stdout },
        });
        project.answer("claude/PostToolUse-Bash", &call);
    }
    assert_eq!(decision(&write(&project, "a", "core/a.txt")), "deny");
    shell("PostToolUse", consult);
    assert_eq!(decision(&write(&project, "a", "core/a.txt")), "");
    assert_eq!(decision(&write(&project, "b", "core/a.txt")), "deny");

    let patch =
        json!({ "command": "*** Begin Patch\n*** Add File: core/a.txt\n+x\n*** End Patch\n" });
    assert_eq!(
        project.call("codex/PreToolUse-apply_patch-add", &patch),
        Value::Null,
        "Codex need not ask itself"
    );
}

#[test]
fn gemini_is_suggested_once_for_research_and_not_for_a_lookup() {
    let project = Project::with("gemini-suggestions");
    project.program("../bin/gemini", "");
    let search =
        |query: &str| project.call("claude/PreToolUse-WebSearch", &json!({ "query": query }));
    assert_eq!(search("latest version of the serde library"), Value::Null);
    assert_eq!(search("canvas size"), Value::Null);
    assert!(hint(&search("compare job queues")).contains("--tool gemini"));
    assert_eq!(search("compare parsers"), Value::Null);
}

#[test]
fn the_monitor_does_nothing_without_tmux() {
    let project = Project::with("tmux-monitor");
    for event in [
        "PreToolUse-Agent",
        "SubagentStart",
        "SubagentStop",
        "SessionEnd",
    ] {
        assert_eq!(
            project.answer(&format!("claude/{event}"), &Value::Null),
            Value::Null,
            "{event}"
        );
        assert!(
            !project
                .snapshot_of(".claude")
                .keys()
                .any(|path| path.contains("tmux-queue"))
        );
    }
}
