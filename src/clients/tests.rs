//! What each client's hook input decodes to, and how a reply reaches it.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use super::ClientId;
use crate::model::event::Event;
use crate::model::level::Level;
use crate::model::reply::Reply;

/// A recorded input. Its file's name starts with the client's name for the event.
fn decode(client: &str, name: &str) -> Vec<Event> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/payloads");
    let bytes = fs::read(folder.join(format!("{client}/{name}.json"))).unwrap();
    let event = name.split('-').next().unwrap();
    ClientId::named(client)
        .unwrap()
        .decode(event, serde_json::from_slice(&bytes).unwrap())
}

#[test]
fn recorded_input_decodes_to_our_events_and_tools() {
    let table = [
        ("claude", "PreToolUse-Bash", "PreToolUse Bash"),
        (
            "claude",
            "PostToolUseFailure-Bash",
            "PostToolUseFailure Bash",
        ),
        ("claude", "PreToolUse-Agent", "PreToolUse Agent"),
        ("claude", "Stop", "Stop "),
        ("codex", "PreToolUse-Bash", "PreToolUse Bash"),
        ("codex", "PostToolUse-Bash-failing", "PostToolUse Bash"),
        ("codex", "PreToolUse-apply_patch-add", "PreToolUse Write"),
        ("codex", "PreToolUse-apply_patch-update", "PreToolUse Edit"),
        ("codex", "PreToolUse-spawn_agent", "PreToolUse Agent"),
        (
            "codex",
            "PreToolUse-spawn_agent-unprefixed",
            "PreToolUse Agent",
        ),
        (
            "claude",
            "PreSkillShellCommand",
            "PreSkillShellCommand Bash",
        ),
        ("gemini", "BeforeTool-run_shell_command", "PreToolUse Bash"),
        ("gemini", "AfterTool-run_shell_command", "PostToolUse Bash"),
        (
            "gemini",
            "AfterTool-run_shell_command-failing",
            "PostToolUseFailure Bash",
        ),
        (
            "gemini",
            "AfterTool-web_fetch-failing",
            "PostToolUseFailure WebFetch",
        ),
        ("gemini", "BeforeTool-replace", "PreToolUse Edit"),
        ("gemini", "BeforeTool-write_file", "PreToolUse Write"),
        ("gemini", "BeforeTool-activate_skill", "PreToolUse Skill"),
        ("gemini", "BeforeTool-invoke_agent", "PreToolUse Agent"),
        ("gemini", "BeforeAgent", "UserPromptSubmit "),
        ("gemini", "AfterAgent", "Stop "),
    ];
    for (client, name, expected) in table {
        let event = &decode(client, name)[0];
        assert_eq!(
            format!("{} {}", event.name, event.tool),
            expected,
            "{client}/{name}"
        );
    }
}

#[test]
fn a_call_on_several_files_is_an_event_for_each() {
    let patch = "*** Begin Patch\n*** Add File: a\n+x\n*** Update File: b\n*** Move to: c\n\
        *** Delete File: d\n*** End Patch";
    let table = [
        (
            "codex",
            "apply_patch",
            json!({ "command": patch }),
            "Write a, Edit b, Edit c, Edit d",
        ),
        (
            "gemini",
            "read_many_files",
            json!({ "include": ["a", "b"] }),
            "Read a, Read b",
        ),
    ];
    for (client, tool, input, expected) in table {
        let payload = json!({ "tool_name": tool, "tool_input": input });
        let events = ClientId::named(client)
            .unwrap()
            .decode("PreToolUse", payload);
        let describe = |event: &Event| {
            format!(
                "{} {}",
                event.tool,
                event.file().unwrap().file_name().unwrap().display()
            )
        };
        assert_eq!(
            events.iter().map(describe).collect::<Vec<_>>().join(", "),
            expected
        );
    }
}

#[test]
fn input_of_any_shape_decodes_without_a_panic() {
    let odd = [
        json!(null),
        json!(1),
        json!("x"),
        json!([1]),
        json!({ "a": 1 }),
    ];
    for client in ClientId::all() {
        for (_, tool) in client.spec().hooks.tools() {
            for value in &odd {
                let payload = json!({
                    "tool_name": tool,
                    "tool_input": value,
                    "tool_response": value,
                    "cwd": value,
                });
                assert_eq!(client.decode("x", payload).len(), 1, "{tool} {value}");
            }
        }
    }
}

#[test]
fn a_verdict_is_put_in_each_clients_terms() {
    let decision = "/hookSpecificOutput/permissionDecision";
    let table = [
        ("claude", "PreToolUse", Level::Deny, decision, "deny"),
        ("claude", "PreToolUse", Level::Ask, decision, "ask"),
        ("claude", "Stop", Level::Deny, "/decision", "block"),
        (
            "claude",
            "SessionStart",
            Level::Deny,
            "/systemMessage",
            "why",
        ),
        ("codex", "PreToolUse", Level::Ask, decision, "deny"),
        ("codex", "Stop", Level::Deny, "/decision", "block"),
        ("gemini", "BeforeTool", Level::Ask, "/decision", "deny"),
        ("gemini", "AfterAgent", Level::Deny, "/decision", "block"),
        ("gemini", "SessionEnd", Level::Deny, "/systemMessage", "why"),
    ];
    for (client, event, level, pointer, expected) in table {
        let client = ClientId::named(client).unwrap();
        let answer = client.encode(event, &Reply::verdict("g", level, "why".into()));
        assert_eq!(
            answer.pointer(pointer),
            Some(&expected.into()),
            "{event}: {answer}"
        );
        assert_eq!(client.encode(event, &Reply::default()), Value::Null);
    }
}
