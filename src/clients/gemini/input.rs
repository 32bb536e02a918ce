//! Gemini's hook input, in orchex's terms.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::{SPEC, paths};
use crate::base::frontmatter;
use crate::clients::shared::hook_io::{self, FileCall};
use crate::model::event::Event;
use crate::model::tool_name::ToolName;

const ARGUMENTS: [(&str, &str); 4] = [
    ("agent_name", "subagent_type"),
    ("name", "skill"),
    ("dir_path", "path"),
    ("include_pattern", "glob"),
];

pub fn decode(event: &str, mut payload: Value) -> Vec<Event> {
    let tool = hook_io::rename_tool(&SPEC, &mut payload, &ARGUMENTS);

    let mcp = &payload["mcp_context"];
    if let (Some(server), Some(tool)) = (mcp["server_name"].as_str(), mcp["tool_name"].as_str()) {
        payload["tool_name"] = format!("mcp__{server}__{tool}").into();
    }
    hook_io::start_in(&mut payload, "dir_path");
    if let Some(answer) = payload.get("prompt_response").cloned() {
        payload["last_assistant_message"] = answer;
    }

    let mut name = SPEC.hooks.our_event(event);
    if payload["tool_response"].is_object() {
        let text = response_text(&payload["tool_response"]);
        let has_failed = has_failed(&payload, &text);
        name = hook_io::set_result(&mut payload, &text, has_failed);
    }

    let calls = match &*tool {
        "read_many_files" => reads(&payload),
        "replace" => corrected_calls(&payload, &ToolName::Edit, "file_path"),
        "write_file" => corrected_calls(&payload, &ToolName::Write, "file_path"),
        "read_file" => corrected_calls(&payload, &ToolName::Read, "file_path"),
        "grep_search" => corrected_calls(&payload, &ToolName::Grep, "path"),
        _ => Vec::new(),
    };
    hook_io::events(name, payload, calls)
}

fn reads(payload: &Value) -> Vec<FileCall> {
    let mut calls = Vec::new();
    for file in frontmatter::list(&payload["tool_input"]["include"]) {
        calls.push(FileCall {
            tool: ToolName::Read,
            input: json!({ "file_path": file.replace('\\', "/") }),
        });
    }
    calls
}

/// The call once for each file that it may end up at. None where its path, at `key`, stands as is.
fn corrected_calls(payload: &Value, tool: &ToolName, key: &str) -> Vec<FileCall> {
    let input = &payload["tool_input"];
    let Some(given) = input[key].as_str() else {
        return Vec::new();
    };
    let workspace = Path::new(payload["cwd"].as_str().unwrap_or("."));
    // An edit with no old text makes a new file.
    let mut files = if *tool == ToolName::Edit && input["old_string"] != "" {
        paths::of_existing_file(workspace, given)
    } else {
        paths::of_file(workspace, given)
    };
    if files == [workspace.join(given)] {
        return Vec::new();
    }
    // After an edit, Gemini tells which it was.
    if let Some(file) = payload["tool_response"]["returnDisplay"]["filePath"].as_str() {
        files = vec![PathBuf::from(file)];
    }

    let mut calls = Vec::new();
    for file in files {
        let mut input = input.clone();
        input[key] = file.to_string_lossy().into();
        calls.push(FileCall {
            tool: tool.clone(),
            input,
        });
    }
    calls
}

fn response_text(response: &Value) -> String {
    match &response["llmContent"] {
        Value::String(text) => text.clone(),
        Value::Array(parts) => {
            let texts: Vec<&str> = parts
                .iter()
                .filter_map(|part| part["text"].as_str())
                .collect();
            texts.join("\n")
        }
        _ => String::new(),
    }
}

/// A shell command's exit code stands only in the text that the model gets.
fn has_failed(payload: &Value, text: &str) -> bool {
    let is_bad_exit = |line: &str| line.starts_with("Exit Code: ") && line != "Exit Code: 0";
    let is_shell = payload["tool_name"] == ToolName::Bash.as_str();
    !payload["tool_response"]["error"].is_null() || is_shell && text.lines().any(is_bad_exit)
}
