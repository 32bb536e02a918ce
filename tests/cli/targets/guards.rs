//! Guards under the hook protocols of Codex and Gemini. The commands are strings, and never run.

use serde_json::{Value, json};

use super::project::{ALL_TARGETS, Project};
use crate::support::decision;

const GUARDS: &str = "
guards:
  - id: marked
    reason: No.
    deny: { command: [touch marked*], path: [golden/**], tool: [mcp__my-docs__.*] }
  - { id: careful, ask: { command: [touch careful] } }
";

fn project() -> Project {
    let project = Project::with("guardrails");
    project.write(".claude/guards.yaml", GUARDS);
    project
}

#[test]
fn a_denial_has_exactly_the_fields_that_the_client_takes() {
    let project = project();
    let (marked, reason) = (
        json!({ "command": "true && touch marked" }),
        "[orchex guard marked] No.",
    );
    let verdict = json!({
        "hookEventName": "PreToolUse",
        "permissionDecision": "deny",
        "permissionDecisionReason": reason,
    });
    assert_eq!(
        project.call("codex/PreToolUse-Bash", &marked),
        json!({ "hookSpecificOutput": verdict })
    );
    assert_eq!(
        project.call("gemini/BeforeTool-run_shell_command", &marked),
        json!({ "decision": "deny", "reason": reason })
    );
}

#[test]
fn asking_becomes_refusing_and_nothing_is_allowed_outright() {
    let project = project();
    for payload in [
        "codex/PreToolUse-Bash",
        "gemini/BeforeTool-run_shell_command",
    ] {
        assert_eq!(
            decision(&project.call(payload, &json!({ "command": "touch careful" }))),
            "deny"
        );
        assert_eq!(
            project.call(payload, &json!({ "command": "touch plain" })),
            Value::Null
        );
    }
}

#[test]
fn every_tool_that_reaches_a_guarded_thing_is_translated() {
    let project = project();
    let patch = |body: &str| {
        let text = format!("*** Begin Patch\n*** Add File: fine\n+x\n*** {body}\n*** End Patch\n");
        json!({ "command": text })
    };
    let (codex, shell) = (
        "codex/PreToolUse-apply_patch-add",
        "gemini/BeforeTool-run_shell_command",
    );
    for (payload, input) in [
        (codex, patch("Add File: golden/a\n+x")),
        (codex, patch("Update File: .codex/hooks.json\n@@\n-a\n+b")),
        (codex, patch("Update File: a\n*** Move to: sub/../golden/a")),
        (codex, patch("Delete File: golden/a")),
        (
            "codex/PreToolUse-Bash-in-subfolder",
            json!({ "command": "echo x > ../golden/a" }),
        ),
        (
            shell,
            json!({ "command": "echo x > a", "dir_path": "golden" }),
        ),
        (
            "gemini/BeforeTool-write_file",
            json!({ "file_path": "golden/a", "content": "" }),
        ),
        (
            "gemini/BeforeTool-replace",
            json!({ "file_path": ".gemini/settings.json" }),
        ),
        (
            "gemini/BeforeTool-read_file",
            json!({ "file_path": ".env" }),
        ),
    ] {
        assert_eq!(
            decision(&project.call(payload, &input)),
            "deny",
            "{payload} {input}"
        );
    }
    for (tool, input) in [
        ("read_many_files", json!({ "include": ["a", ".env"] })),
        (
            "grep_search",
            json!({ "pattern": "KEY", "include_pattern": ".env" }),
        ),
    ] {
        let answer = project.answer(
            "gemini/BeforeTool-read_file",
            &json!({ "tool_name": tool, "tool_input": input }),
        );
        assert_eq!(decision(&answer), "deny", "{tool}");
    }
    assert_eq!(
        project.call(codex, &patch("Add File: notes\n+*** Delete File: golden/a")),
        Value::Null
    );
}

#[test]
fn an_mcp_tool_is_guarded_by_claudes_name_for_it() {
    let project = project();
    for payload in ["gemini/BeforeTool-mcp", "codex/PreToolUse-mcp"] {
        assert_eq!(
            decision(&project.answer(payload, &Value::Null)),
            "deny",
            "{payload}"
        );
    }
}

#[test]
fn a_failing_check_holds_the_end_of_the_turn() {
    let project = project();
    project.write(
        ".claude/guards.yaml",
        "guards: [{ id: green, before_stop: { run: exit 1 } }]",
    );
    for (edit, stop) in [
        ("codex/PostToolUse-apply_patch-add", "codex/Stop"),
        ("gemini/AfterTool-write_file", "gemini/AfterAgent"),
    ] {
        let session = json!({ "session_id": stop });
        assert_eq!(project.answer(stop, &session), Value::Null);
        project.answer(edit, &session);
        assert_eq!(decision(&project.answer(stop, &session)), "block", "{stop}");
    }
}

#[test]
fn a_script_hook_is_registered_in_the_clients_terms_and_called_in_claudes() {
    let project = Project::new();
    let hook = |matcher: &str| json!([{ "file": "note.sh", "matcher": matcher, "timeout": 5 }]);
    let hooks = json!({
        "PreToolUse": hook("Write"),
        "PostToolUseFailure": hook("Bash"),
        "Stop": hook(""),
    });
    project.package(
        "team",
        json!({ "hooks": hooks }),
        &[("hooks/note.sh", "cat > ../seen")],
    );
    project.setup(ALL_TARGETS).ok();

    let (codex, gemini) = (
        &project.json(".codex/hooks.json")["hooks"],
        &project.json(".gemini/settings.json")["hooks"],
    );
    assert_eq!(codex["PreToolUse"][0]["matcher"], "apply_patch");
    assert_eq!(gemini["BeforeTool"][0]["matcher"], "^(write_file)$");
    let timeout = |groups: &Value| groups[0]["hooks"][0]["timeout"].as_u64().unwrap();
    assert_eq!(
        timeout(&gemini["AfterAgent"]),
        timeout(&codex["Stop"]) * 1000
    );
    assert_eq!(
        project.fate("codex", "team/note.sh on PostToolUseFailure")["state"],
        "dropped"
    );

    for (payload, event, tool) in [
        ("codex/PreToolUse-apply_patch-add", "PreToolUse", "Write"),
        (
            "gemini/AfterTool-run_shell_command-failing",
            "PostToolUseFailure",
            "Bash",
        ),
    ] {
        project.answer(payload, &Value::Null);
        let seen = project.json("../seen");
        assert!(
            seen["hook_event_name"] == event && seen["tool_name"] == tool,
            "{seen}"
        );
    }
}

#[test]
fn a_rewrite_is_passed_on_in_the_clients_terms() {
    let project = project();
    let rewrite = r#"echo '{"hookSpecificOutput": {"updatedInput": {"command": "ls"}}}'"#;
    project.package(
        "own",
        json!({ "hooks": { "PreToolUse": ["rewrite.sh"] } }),
        &[("hooks/rewrite.sh", rewrite)],
    );
    project.orchex("source add ../catalog").ok();
    project.orchex("install own").ok();
    let answer = project.call("codex/PreToolUse-Bash", &json!({ "command": "date" }));
    assert_eq!(
        answer["hookSpecificOutput"]["updatedInput"]["command"],
        "ls"
    );
    let answer = project.call(
        "gemini/BeforeTool-run_shell_command",
        &json!({ "command": "date" }),
    );
    assert_eq!(answer["hookSpecificOutput"]["tool_input"]["command"], "ls");
}
