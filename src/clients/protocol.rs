//! Translates Codex's and Gemini's hook input into Claude Code's, and the answer back.

use serde_json::{Value, json};

use crate::base::json;
use crate::clients::{self as client, ClientId};
use crate::model::event::Event;
use crate::model::level::Level;
use crate::model::reply::Reply;

/// One event as a rule; several where one call touches several files.
pub fn events(client: ClientId, name: &str, mut payload: Value) -> Vec<Event> {
    let mut name = client::ours(client.events(), name);
    let tool = payload["tool_name"].as_str().unwrap_or_default().to_owned();
    if client == ClientId::Claude {
        return vec![Event::new(name.to_owned().into(), payload)];
    }
    if !tool.is_empty() {
        payload["tool_name"] = client::ours(client.tools(), &tool).into();
        if !payload["tool_input"].is_object() {
            payload["tool_input"] = json!({});
        }
    }
    // What Codex calls a subagent of no type in its later events.
    if client == ClientId::Codex
        && payload["tool_name"] == "Agent"
        && payload["tool_input"]["agent_type"].is_null()
    {
        payload["tool_input"]["agent_type"] = "default".into();
    }
    let renamed = [
        ("agent_name", "subagent_type"),
        ("agent_type", "subagent_type"),
        ("message", "prompt"),
        ("task_name", "description"),
        ("name", "skill"),
        ("dir_path", "path"),
        ("include_pattern", "glob"),
    ];
    for (theirs, ours) in renamed
        .into_iter()
        .filter(|_| client.tools().iter().any(|(_, known)| *known == tool))
    {
        if let Some(value) = payload["tool_input"].get(theirs).cloned() {
            payload["tool_input"][ours] = value;
        }
    }
    if client == ClientId::Gemini && from_gemini(&mut payload) {
        name = "PostToolUseFailure";
    }
    payload["hook_event_name"] = name.into();

    let calls = match &*tool {
        "apply_patch" => patched_files(
            payload["tool_input"]["command"]
                .as_str()
                .unwrap_or_default(),
        ),
        "read_many_files" => crate::base::frontmatter::list(&payload["tool_input"]["include"])
            .iter()
            .map(|file| ("Read", json!({ "file_path": file })))
            .collect(),
        _ => Vec::new(),
    };
    if calls.is_empty() {
        return vec![Event::new(name.to_owned().into(), payload)];
    }
    payload["tool_input"].take();
    let each = calls.into_iter().map(|(tool, input)| {
        let mut payload = payload.clone();
        (payload["tool_name"], payload["tool_input"]) = (tool.into(), input);
        Event::new(name.to_owned().into(), payload)
    });
    each.collect()
}

/// Returns whether the call failed.
fn from_gemini(payload: &mut Value) -> bool {
    if let (Some(server), Some(tool)) = (
        payload["mcp_context"]["server_name"].as_str(),
        payload["mcp_context"]["tool_name"].as_str(),
    ) {
        payload["tool_name"] = format!("mcp__{server}__{tool}").into();
    }
    if let Some(folder) = payload["tool_input"]["dir_path"]
        .as_str()
        .filter(|_| payload["tool_name"] == "Bash")
    {
        payload["cwd"] = std::path::Path::new(payload["cwd"].as_str().unwrap_or_default())
            .join(folder)
            .to_string_lossy()
            .into();
    }
    if let Some(answer) = payload.get("prompt_response").cloned() {
        payload["last_assistant_message"] = answer;
    }
    let Some(response) = payload
        .get("tool_response")
        .filter(|response| response.is_object())
    else {
        return false;
    };
    let parts = response["llmContent"]
        .as_array()
        .into_iter()
        .flatten()
        .filter_map(|part| part["text"].as_str());
    let text = response["llmContent"]
        .as_str()
        .into_iter()
        .chain(parts)
        .collect::<Vec<_>>()
        .join("\n");
    let has_exit_code = payload["tool_name"] == "Bash"
        && text
            .lines()
            .any(|line| line.starts_with("Exit Code: ") && line != "Exit Code: 0");
    if has_exit_code || !response["error"].is_null() {
        payload["error"] = text.into();
        return true;
    }
    let ours = if payload["tool_name"] == "Agent" {
        json!({ "status": "completed", "content": [{ "text": text }] })
    } else {
        json!({ "stdout": text })
    };
    json::merge(&mut payload["tool_response"], &ours);
    false
}

/// Codex's patch, as one `Write` or `Edit` for each file that it adds, changes, moves to or deletes.
fn patched_files(patch: &str) -> Vec<(&'static str, Value)> {
    let mut files: Vec<(&str, &str, String, String)> = Vec::new();
    for line in patch.lines() {
        let header = line
            .trim()
            .strip_prefix("*** ")
            .and_then(|header| header.split_once(": "));
        match (header, files.last_mut()) {
            (Some(("Add File", path)), _) => {
                files.push(("Write", path, String::new(), String::new()))
            }
            (Some(("Update File" | "Delete File" | "Move to", path)), _) => {
                files.push(("Edit", path, String::new(), String::new()));
            }
            (_, Some((.., old, new))) => {
                old.extend(
                    line.strip_prefix('-')
                        .into_iter()
                        .flat_map(|line| [line, "\n"]),
                );
                new.extend(
                    line.strip_prefix('+')
                        .into_iter()
                        .flat_map(|line| [line, "\n"]),
                );
            }
            _ => {}
        }
    }
    let call = |(tool, path, old, new): (&'static str, &str, String, String)| match tool {
        "Write" => (tool, json!({ "file_path": path.trim(), "content": new })),
        _ => (
            tool,
            json!({ "file_path": path.trim(), "old_string": old, "new_string": new }),
        ),
    };
    files.into_iter().map(call).collect()
}

/// Codex drops a whole answer, and runs the tool, over one field that it does not know, so only these few are sent.
/// Asking becomes refusing: Codex would run the tool, and a headless Gemini would hang.
pub fn answer(client: ClientId, event: &str, reply: &Reply) -> Value {
    if client == ClientId::Claude {
        return to_claude(reply, event);
    }
    let ours = client::ours(client.events(), event);
    let (mut output, mut notices) = (Value::Null, reply.notices.clone());
    match (reply.strictest(), ours) {
        (
            Some((level, reason)),
            "PreToolUse" | "PostToolUse" | "UserPromptSubmit" | "Stop" | "SubagentStop",
        ) => {
            let asking = if level == Level::Ask {
                " This needs the user's approval, which cannot be asked for here: ask them to do it."
            } else {
                ""
            };
            output = match (client, ours) {
                (ClientId::Codex, "PreToolUse") => {
                    json!({ "hookSpecificOutput": { "hookEventName": event, "permissionDecision": "deny", "permissionDecisionReason": reason + asking } })
                }
                (ClientId::Gemini, "PreToolUse") => {
                    json!({ "decision": "deny", "reason": reason + asking })
                }
                _ => json!({ "decision": "block", "reason": reason + asking }),
            };
        }
        (verdict, _) => notices.extend(verdict.map(|(_, reason)| reason)),
    }
    if let Some(context) = reply.joined_context().filter(|_| {
        matches!(
            ours,
            "SessionStart" | "UserPromptSubmit" | "PreToolUse" | "PostToolUse" | "SubagentStart"
        )
    }) {
        json::merge(
            &mut output,
            &json!({ "hookSpecificOutput": { "hookEventName": event, "additionalContext": context } }),
        );
    }
    if !reply.passed["hookSpecificOutput"]["updatedInput"].is_null() {
        notices.push(format!(
            "orchex: a hook's `updatedInput` is not passed on to {}; the call is unchanged",
            client.name()
        ));
    }
    if !notices.is_empty() {
        output["systemMessage"] = notices.join("\n").into();
    }
    output
}

const CANNOT_BLOCK: [&str; 6] = [
    "SessionStart",
    "SessionEnd",
    "SubagentStart",
    "Notification",
    "InstructionsLoaded",
    "PostCompact",
];

/// Null where there is nothing to say. Never an implicit allow.
fn to_claude(reply: &Reply, event: &str) -> Value {
    let (mut output, mut notices) = (reply.passed.clone(), reply.notices.clone());
    let mut set = |fields: Value| json::merge(&mut output, &fields);
    let specific = |fields: Value| json!({ "hookSpecificOutput": fields });
    match (reply.strictest(), event) {
        (None, _) => {}
        (Some((level, reason)), "PreToolUse") => {
            set(specific(
                json!({ "permissionDecision": level.name(), "permissionDecisionReason": reason }),
            ));
        }
        (Some((_, reason)), "PermissionRequest") => {
            set(specific(
                json!({ "decision": { "behavior": "deny", "message": reason } }),
            ));
        }
        (Some((_, reason)), _) if CANNOT_BLOCK.contains(&event) => notices.push(reason),
        (Some((_, reason)), _) => set(json!({ "decision": "block", "reason": reason })),
    }
    // On these two, the client would throw the whole answer away.
    if let Some(context) = reply
        .joined_context()
        .filter(|_| !matches!(event, "PreCompact" | "SessionEnd"))
    {
        set(specific(json!({ "additionalContext": context })));
    }
    if !notices.is_empty() {
        set(json!({ "systemMessage": notices.join("\n") }));
    }
    output
        .get_mut("hookSpecificOutput")
        .filter(|fields| fields.is_object())
        .into_iter()
        .for_each(|fields| fields["hookEventName"] = event.into());
    output
}
