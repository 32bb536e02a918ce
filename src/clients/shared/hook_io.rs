//! Hook input and answers of the clients that follow Claude Code's shape, with their own names.

use serde_json::{Value, json};

use crate::base::json;
use crate::clients::ClientSpec;
use crate::model::event::Event;
use crate::model::event_name::EventName;
use crate::model::level::Level;
use crate::model::reply::Reply;
use crate::model::tool_name::ToolName;

const CANNOT_ASK: &str =
    " This needs the user's approval, which cannot be asked for here: ask them to do it.";

/// Before a tool call, these drop an answer that has `continue`, and run the tool.
const CANNOT_STOP_BEFORE_TOOL: [&str; 1] = ["codex"];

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
) -> Value {
    use EventName::{
        PostToolUse, PreToolUse, SessionStart, Stop, SubagentStart, SubagentStop, UserPromptSubmit,
    };

    let ours = spec.hooks.our_event(event);
    let mut output = Value::Null;
    let mut notices = reply.notices.clone();

    if let Some((level, reason)) = reply.strictest() {
        let refusal = if level == Level::Ask {
            format!("{reason}{CANNOT_ASK}")
        } else {
            reason.clone()
        };
        match ours {
            PreToolUse => output = refuse_tool(refusal),
            PostToolUse | UserPromptSubmit | Stop | SubagentStop => {
                output = json!({ "decision": "block", "reason": refusal });
            }
            _ => notices.push(reason),
        }
    }

    if let Some(reason) = reply.stop_reason() {
        if ours != PreToolUse || !CANNOT_STOP_BEFORE_TOOL.contains(&spec.name) {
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
    if takes_context && let Some(context) = reply.joined_context() {
        let specific = json!({ "hookEventName": event, "additionalContext": context });
        json::merge(&mut output, &json!({ "hookSpecificOutput": specific }));
    }

    if !reply.passed["hookSpecificOutput"]["updatedInput"].is_null() {
        notices.push(format!(
            "orchex: a hook's `updatedInput` is not passed on to {}; the call is unchanged",
            spec.name
        ));
    }
    if !notices.is_empty() {
        output["systemMessage"] = notices.join("\n").into();
    }
    output
}
