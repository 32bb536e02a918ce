//! Hook input and answers of the clients that follow Claude Code's shape, with their own names.

use std::path::Path;

use serde_json::{Value, json};

use crate::base::path::RelPath;
use crate::base::{edit, json};
use crate::clients::{ClientSpec, ReadFile};
use crate::model::event::Event;
use crate::model::event_name::EventName;
use crate::model::level::Level;
use crate::model::reply::Reply;
use crate::model::tool_name::ToolName;

pub const CANNOT_ASK: &str =
    " This needs the user's approval, which cannot be asked for here: ask them to do it.";

/// What a call of several files comes to for one of them.
pub struct FileCall {
    pub tool: ToolName,
    pub input: Value,
}

/// Gives a tool of the client's own our name, and copies its arguments to ours. In each pair of
/// `arguments`, the client's name comes first. Returns the name that the tool had.
pub fn rename_tool(spec: &ClientSpec, payload: &mut Value, arguments: &[(&str, &str)]) -> String {
    let tool = payload["tool_name"].as_str().unwrap_or_default().to_owned();
    if !tool.is_empty() && !payload["tool_input"].is_object() {
        payload["tool_input"] = json!({});
    }
    if let Some((ours, _)) = spec
        .hooks
        .tools()
        .iter()
        .find(|(_, theirs)| *theirs == tool)
    {
        payload["tool_name"] = ours.as_str().into();
        for (theirs, ours) in arguments {
            if let Some(value) = payload["tool_input"].get(theirs).cloned() {
                payload["tool_input"][ours] = value;
            }
        }
    }
    tool
}

/// One event for each of `calls`, or without any, the one event.
pub fn events(name: EventName, mut payload: Value, calls: Vec<FileCall>) -> Vec<Event> {
    payload["hook_event_name"] = name.as_str().into();
    if calls.is_empty() {
        return vec![Event::new(name, payload)];
    }
    // The whole input may be large, and is not needed in each copy.
    payload["tool_input"] = Value::Null;
    let mut events = Vec::new();
    for call in calls {
        let mut payload = payload.clone();
        payload["tool_name"] = call.tool.as_str().into();
        payload["tool_input"] = call.input;
        events.push(Event::new(name.clone(), payload));
    }
    events
}

/// An answer with only the few fields that these clients know: over one other field, a client may
/// drop all of it and run the tool. They cannot ask the user, so `ask` becomes a refusal.
pub fn answer(
    spec: &ClientSpec,
    event: &str,
    reply: &Reply,
    refuse_tool: impl Fn(String) -> Value,
    rewrite_call: impl Fn(&Value) -> Option<Value>,
) -> Value {
    use EventName::{
        PostToolUse, PreToolUse, SessionStart, Stop, SubagentStart, SubagentStop, UserPromptSubmit,
    };

    let ours = spec.hooks.our_event(event);
    let mut output = Value::Null;
    let mut notices = reply.notices.clone();
    let mut contexts = Vec::new();

    if let Some((level, reason)) = reply.strictest() {
        let refusal = if level == Level::Ask {
            format!("{reason}{CANNOT_ASK}")
        } else {
            reason.clone()
        };
        match ours {
            PreToolUse => output = refuse_tool(refusal),
            // A block would take the place of the tool's result.
            PostToolUse => contexts.push(reason),
            EventName::PermissionRequest => {
                let decision = json!({ "behavior": "deny", "message": refusal });
                output["hookSpecificOutput"] =
                    json!({ "hookEventName": event, "decision": decision });
            }
            UserPromptSubmit | Stop | SubagentStop => {
                output = json!({ "decision": "block", "reason": refusal });
            }
            _ => notices.push(reason),
        }
    }

    if let Some(reason) = reply.stop_reason() {
        if ours != PreToolUse || !spec.hooks.cannot_stop_before_tool {
            output["continue"] = false.into();
            output["stopReason"] = reason.into();
        } else if output.is_null() {
            output = refuse_tool(reason.into());
        }
    }

    let takes_context = matches!(
        ours,
        SessionStart | UserPromptSubmit | PreToolUse | PostToolUse | SubagentStart
    );
    contexts.extend(reply.joined_context());
    if takes_context && !contexts.is_empty() {
        let context = contexts.join("\n\n");
        let specific = json!({ "hookEventName": event, "additionalContext": context });
        json::merge(&mut output, &json!({ "hookSpecificOutput": specific }));
    }

    let is_refused = reply.strictest().is_some() || reply.stop_reason().is_some();
    if let Some(input) = updated_input(reply).filter(|_| !is_refused) {
        match rewrite_call(input) {
            Some(mut fields) => {
                fields["hookEventName"] = event.into();
                json::merge(&mut output, &json!({ "hookSpecificOutput": fields }));
            }
            None => notices.push(format!(
                "orchex: a hook's `updatedInput` is not passed on to {}; the call is unchanged",
                spec.name
            )),
        }
    }
    if !notices.is_empty() {
        output["systemMessage"] = notices.join("\n").into();
    }
    output
}

pub fn updated_input(reply: &Reply) -> Option<&Value> {
    Some(&reply.passed["hookSpecificOutput"]["updatedInput"]).filter(|input| input.is_object())
}

/// The reverse of what `rename_tool` does to the arguments of a tool that works on a file.
pub fn with_own_arguments(input: &Value, arguments: &[(&str, &str)]) -> Value {
    let mut own = input.clone();
    if let Some(fields) = own
        .as_object_mut()
        .filter(|it| it.contains_key("file_path"))
    {
        for (theirs, ours) in arguments {
            if let Some(value) = fields.shift_remove(*ours) {
                fields.insert((*theirs).into(), value);
            }
        }
    }
    own
}

/// Makes the folder that a shell call names the one in which its command starts.
pub fn start_in(payload: &mut Value, key: &str) {
    if payload["tool_name"] == ToolName::Bash.as_str()
        && let Some(folder) = payload["tool_input"][key]
            .as_str()
            .filter(|it| !it.is_empty())
    {
        let cwd = Path::new(payload["cwd"].as_str().unwrap_or_default()).join(folder);
        payload["cwd"] = cwd.to_string_lossy().into();
    }
}

/// Puts the text of a tool's result where Claude Code has it. Returns the event that it makes.
pub fn set_result(payload: &mut Value, text: &str, has_failed: bool) -> EventName {
    if has_failed {
        payload["error"] = text.into();
        return EventName::PostToolUseFailure;
    }
    let result = if payload["tool_name"] == ToolName::Agent.as_str() {
        json!({ "status": "completed", "content": [{ "text": text }] })
    } else {
        json!({ "stdout": text })
    };
    json::merge(&mut payload["tool_response"], &result);
    EventName::PostToolUse
}

/// The servers that a JSON file defines under `key`.
pub fn servers_in(file: &'static str, key: &str, read: ReadFile) -> Vec<String> {
    let text = read(file).ok().flatten().unwrap_or_default();
    let document = edit::json::read_with_comments(&RelPath::known(file), &text);
    let servers = document.ok().and_then(|it| it[key].as_object().cloned());
    servers
        .into_iter()
        .flatten()
        .map(|(name, _)| name)
        .collect()
}

/// For a client that joins a server's name and its tool's with one character, which either may hold.
/// A server that the project does not define is taken to end at the first.
pub fn split_server_tool(tool: &str, joint: char, servers: &[String]) -> Vec<String> {
    let known = servers.iter().filter_map(|server| {
        let rest = tool
            .strip_prefix(&super::plain_name(server))?
            .strip_prefix(joint)?;
        Some((server.as_str(), rest))
    });
    let found = known
        .min_by_key(|(_, rest)| rest.len())
        .or(tool.split_once(joint));
    found
        .iter()
        .map(|(server, tool)| format!("mcp__{server}__{tool}"))
        .collect()
}
