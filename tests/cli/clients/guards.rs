//! The guards, in whichever client calls.

use serde_json::{Value, json};

use super::project;
use crate::support::{Run, Sandbox};

fn call(project: &Sandbox, words: &str, mut payload: Value, common: &Value) -> Run {
    for (key, value) in common.as_object().unwrap() {
        payload[key] = value.clone();
    }
    project
        .orchex_with_stdin(&format!("hook {words}"), payload.to_string())
        .ok()
}

fn copilot(project: &Sandbox, words: &str, payload: Value) -> Run {
    let common =
        json!({ "timestamp": "2026-01-01T00:00:00Z", "session_id": "s", "cwd": project.path(".") });
    call(project, words, payload, &common)
}

fn cursor(project: &Sandbox, words: &str, payload: Value) -> Run {
    let common = json!({ "cursor_version": "2", "conversation_id": "c", "workspace_roots": [project.path(".")] });
    call(project, words, payload, &common)
}

fn tool(name: &str, input: &Value) -> Value {
    json!({ "tool_name": name, "tool_input": input })
}

#[test]
fn copilots_calls_are_judged_although_it_is_no_target() {
    let project = project(&["claude"]);
    let patch =
        json!("*** Begin Patch\n*** Add File: a\n+a\n*** Add File: golden/b\n+b\n*** End Patch\n");
    for payload in [
        tool("Edit", &patch),
        tool("Grep", &json!({ "pattern": "a", "paths": ["src", ".env"] })),
        tool("Write", &json!({ "path": ".github/copilot/settings.json" })),
        tool("docs-ping", &json!({})),
        tool("run_in_terminal", &json!({ "command": "deploy now" })),
        tool("create_file", &json!({ "filePath": "golden/a" })),
        tool(
            "multi_replace_string_in_file",
            &json!({ "replacements": [{ "filePath": "golden/a" }] }),
        ),
        json!({ "toolName": "apply_patch", "toolArgs": patch }),
        json!({ "toolName": "bash", "toolArgs": r#"{ "command": "deploy now" }"# }),
    ] {
        let answer = copilot(&project, "PreToolUse", payload.clone()).json();
        assert_eq!(answer["permissionDecision"], "deny", "{payload}");
        assert_eq!(answer["hookSpecificOutput"]["permissionDecision"], "deny");
    }
    copilot(
        &project,
        "PreToolUse",
        tool("Bash", &json!({ "command": "ls" })),
    )
    .stays_silent();
}

#[test]
fn cursors_calls_are_judged_although_it_is_no_target() {
    let project = project(&["claude"]);
    for payload in [
        tool("Shell", &json!({ "command": "deploy now", "cwd": "" })),
        tool("Shell", &json!({ "command": "touch a", "cwd": "golden" })),
        tool("Shell", &json!({ "command": "npm publish" })),
        tool("Delete", &json!({ "file_path": ".claude/guards.yaml" })),
        tool("Write", &json!({ "file_path": ".cursor/hooks.json" })),
        tool("Write", &json!({ "file_path": "opencode.json" })),
        tool("MCP:ping", &json!({})),
    ] {
        let answer = cursor(&project, "PreToolUse", payload.clone()).json();
        assert_eq!(answer["permission"], "deny", "{payload}");
    }
}

#[cfg(unix)]
#[test]
fn a_check_before_a_stop_gives_cursor_one_more_turn() {
    let project = project(&["claude"]);
    cursor(
        &project,
        "PostToolUse",
        tool("Write", &json!({ "file_path": "a.txt" })),
    );
    let stop = |count: u8| {
        cursor(
            &project,
            "Stop",
            json!({ "status": "completed", "loop_count": count }),
        )
    };
    stop(0).says("followup_message");
    stop(1).omits("followup_message");
}

#[test]
fn as_a_target_cursor_asks_where_it_can_and_each_call_is_answered_once() {
    let project = project(&["claude", "cursor"]);
    let shell = |command: &str| tool("Shell", &json!({ "command": command }));
    cursor(&project, "PreToolUse", shell("deploy now")).stays_silent();
    cursor(&project, "preToolUse --client cursor", shell("deploy now")).says("deny");
    cursor(&project, "preToolUse --client cursor", shell("npm publish")).stays_silent();
    let asked = cursor(
        &project,
        "beforeShellExecution --client cursor",
        json!({ "command": "npm publish" }),
    );
    assert_eq!(asked.json()["permission"], "ask");

    project.remove(".cursor/hooks.json");
    cursor(&project, "PreToolUse", shell("deploy now")).says("deny");
}

#[test]
fn claudes_entry_gives_way_to_copilots_only_while_that_is_there() {
    let project = project(&["claude", "copilot"]);
    let deploy = || tool("Bash", &json!({ "command": "deploy now" }));
    copilot(&project, "PreToolUse", deploy()).stays_silent();
    copilot(&project, "PreToolUse --client copilot", deploy()).says("deny");
    project.bash("deploy now").decides("deny");
    project.write(".github/hooks/orchex.json", "{");
    copilot(&project, "PreToolUse", deploy()).says("deny");
}

#[test]
fn a_codex_agent_is_kept_to_its_tools_and_can_still_read() {
    let project = project(&["codex"]);
    let as_agent = |name: &str, command: &str| {
        let payload = tool(name, &json!({ "command": command }));
        call(
            &project,
            "PreToolUse --client codex",
            payload,
            &json!({ "agent_type": "Code Reader" }),
        )
    };
    for command in [
        "rg a src | head -3",
        "sed -n 1,20p a.txt 2>/dev/null",
        "make test",
    ] {
        as_agent("Bash", command).omits("deny");
    }
    for command in [
        "make",
        "cat a > b",
        "find . -delete",
        "sed -n 'w b' a",
        "ls; curl x",
    ] {
        as_agent("Bash", command).says("agent-tools");
    }
    as_agent("apply_patch", "*** Add File: a\n+a\n").says("agent-tools");
    as_agent("mcp__web__get", "").says("agent-tools");
}

#[test]
fn input_of_no_known_shape_is_reported() {
    let project = project(&["claude"]);
    for payload in [
        json!({ "action": "run" }),
        tool("Edit", &json!({ "target": "golden/a" })),
    ] {
        project
            .hook("PreToolUse", payload)
            .only_tells_user("no known shape");
    }
}
