//! A hook's answer, as Claude Code reads it.

use serde_json::{Value, json};

use crate::base::json;
use crate::model::event_name::EventName;
use crate::model::reply::Reply;

/// Null where there is nothing to say. Never an implicit allow.
pub fn encode(event: &EventName, reply: &Reply) -> Value {
    // The client would take any JSON for the path of the worktree.
    if *event == EventName::WorktreeCreate {
        return Value::Null;
    }
    let mut output = reply.passed.clone();
    let mut notices = reply.notices.clone();

    if let Some((level, reason)) = reply.strictest() {
        match event {
            _ if event.takes_permission() => {
                let decision = json!({
                    "permissionDecision": level.name(),
                    "permissionDecisionReason": reason,
                });
                add_specific(&mut output, &decision);
            }
            EventName::PermissionRequest => {
                let decision = json!({ "decision": { "behavior": "deny", "message": reason } });
                add_specific(&mut output, &decision);
            }
            _ if !can_block(event) => notices.push(reason),
            _ => json::merge(
                &mut output,
                &json!({ "decision": "block", "reason": reason }),
            ),
        }
    }

    // Over context on one of these, the client would throw the whole answer away.
    let takes_context = !matches!(event, EventName::PreCompact | EventName::SessionEnd);
    if takes_context && let Some(context) = reply.joined_context() {
        add_specific(&mut output, &json!({ "additionalContext": context }));
    }
    if !notices.is_empty() {
        json::merge(&mut output, &json!({ "systemMessage": notices.join("\n") }));
    }
    if let Some(Value::Object(specific)) = output.get_mut("hookSpecificOutput") {
        specific.insert("hookEventName".into(), event.as_str().into());
    }
    output
}

fn add_specific(output: &mut Value, fields: &Value) {
    json::merge(output, &json!({ "hookSpecificOutput": fields }));
}

fn can_block(event: &EventName) -> bool {
    use EventName::{
        InstructionsLoaded, Notification, PostCompact, SessionEnd, SessionStart, SubagentStart,
    };

    !matches!(
        event,
        SessionStart | SessionEnd | SubagentStart | Notification | InstructionsLoaded | PostCompact
    )
}
