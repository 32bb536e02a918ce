//! Copilot's hook input, in orchex's terms.

use serde_json::{Value, json};

use super::SPEC;
use crate::base::frontmatter;
use crate::clients::shared::hook_io::{self, FileCall};
use crate::clients::shared::patch;
use crate::model::event::Event;
use crate::model::event_name::EventName;
use crate::model::tool_name::ToolName;

/// The CLI's arguments of a file come first, and VS Code's last.
pub const ARGUMENTS: [(&str, &str); 10] = [
    ("path", "file_path"),
    ("file_text", "content"),
    ("old_str", "old_string"),
    ("new_str", "new_string"),
    ("agent_type", "subagent_type"),
    ("filePath", "file_path"),
    ("oldString", "old_string"),
    ("newString", "new_string"),
    ("code", "new_string"),
    ("includePattern", "glob"),
];
/// An event in camel case has its keys in camel case.
const KEYS: [(&str, &str); 6] = [
    ("sessionId", "session_id"),
    ("toolName", "tool_name"),
    ("toolArgs", "tool_input"),
    ("toolInput", "tool_input"),
    ("toolResult", "tool_result"),
    ("transcriptPath", "transcript_path"),
];

pub fn decode(event: &str, mut payload: Value) -> Vec<Event> {
    for (theirs, ours) in KEYS {
        if let Some(value) = payload.get(theirs).cloned() {
            payload[ours] = value;
        }
    }
    let mut name = SPEC.hooks.our_event(event);
    // A subagent has a session of its own there, with a prompt and an end that no user has a part in.
    if let Some(parent) = payload.get("parent_agent_id").cloned() {
        if matches!(name, EventName::UserPromptSubmit | EventName::Stop) {
            return Vec::new();
        }
        payload["session_id"] = parent;
    }
    if payload["source"] == "new" {
        payload["source"] = "startup".into();
    }

    // The arguments may be JSON in a string, or a patch.
    if let Some(text) = payload["tool_input"].as_str() {
        let parsed = serde_json::from_str(text).ok().filter(Value::is_object);
        payload["tool_input"] = parsed.unwrap_or_else(|| json!({ "input": text }));
    }
    hook_io::rename_tool(&SPEC, &mut payload, &ARGUMENTS);
    let result = &payload["tool_result"];
    let text = result["text_result_for_llm"]
        .as_str()
        .or(result["textResultForLlm"].as_str());
    if let Some(text) = text
        .map(String::from)
        .filter(|_| name == EventName::PostToolUse)
    {
        let has_failed = payload["tool_name"] == ToolName::Bash.as_str() && has_failed(&text);
        name = hook_io::set_result(&mut payload, &text, has_failed);
    }
    let calls = calls(&payload);
    hook_io::events(name, payload, calls)
}

fn has_failed(output: &str) -> bool {
    let end = output.trim_end().rsplit_once(" with exit code ");
    end.is_some_and(|(_, code)| code.ends_with('>') && code != "0>")
}

/// One for each file, where a call names several.
fn calls(payload: &Value) -> Vec<FileCall> {
    let input = &payload["tool_input"];
    let mut calls = Vec::new();
    match ToolName::from(payload["tool_name"].as_str().unwrap_or_default().to_owned()) {
        ToolName::Edit => {
            for key in ["input", "patch"] {
                calls.extend(patch::calls(input[key].as_str().unwrap_or_default()));
            }
            for one in input["replacements"].as_array().into_iter().flatten() {
                let input = json!({
                    "file_path": one["filePath"],
                    "old_string": one["oldString"],
                    "new_string": one["newString"],
                });
                calls.push(FileCall {
                    tool: ToolName::Edit,
                    input,
                });
            }
        }
        ToolName::Grep => {
            for path in frontmatter::list(&input["paths"]) {
                let mut input = input.clone();
                input["path"] = path.into();
                calls.push(FileCall {
                    tool: ToolName::Grep,
                    input,
                });
            }
        }
        _ => {}
    }
    calls
}
