//! Cursor's hook input and answers.

use serde_json::{Value, json};

use super::SPEC;
use crate::base::json;
use crate::clients::shared::hook_io::{self, CANNOT_ASK};
use crate::model::event::Event;
use crate::model::event_name::EventName;
use crate::model::level::Level;
use crate::model::reply::Reply;

pub fn decode(event: &str, mut payload: Value) -> Vec<Event> {
    let mut name = SPEC.hooks.our_event(event);
    if payload["session_id"].is_null() {
        payload["session_id"] = payload["conversation_id"].clone();
    }
    if payload["cwd"].as_str().is_none_or(str::is_empty) {
        payload["cwd"] = payload["workspace_roots"][0].clone();
    }
    match name {
        EventName::PreSkillShellCommand => {
            payload["tool_name"] = "Shell".into();
            payload["tool_input"] = json!({ "command": payload["command"] });
        }
        // The user has ended that turn, and wants no other.
        EventName::Stop if payload["status"] == "aborted" => return Vec::new(),
        EventName::Stop | EventName::SubagentStop => {
            let has_looped = payload["loop_count"]
                .as_u64()
                .is_some_and(|count| count > 0);
            payload["stop_hook_active"] = has_looped.into();
        }
        EventName::SessionStart if payload["source"].is_null() => {
            payload["source"] = "startup".into();
        }
        _ => {}
    }
    if let Some(kind) = payload.get("subagent_type").cloned() {
        payload["agent_type"] = kind;
    }

    hook_io::rename_tool(&SPEC, &mut payload, &[]);
    hook_io::start_in(&mut payload, "cwd");
    hook_io::start_in(&mut payload, "working_directory");
    if let Some(error) = payload["error_message"].as_str().map(String::from) {
        name = hook_io::set_result(&mut payload, &error, true);
    } else if let Some(output) = payload["tool_output"].as_str().map(String::from) {
        let fields: Value = serde_json::from_str(&output).unwrap_or_default();
        let text = fields["output"]
            .as_str()
            .or(fields["stdout"].as_str())
            .unwrap_or(&output);
        let has_failed = fields["exitCode"].as_i64().is_some_and(|code| code != 0);
        name = hook_io::set_result(&mut payload, text, has_failed);
    }
    hook_io::events(name, payload, Vec::new())
}

pub fn encode(event: &EventName, reply: &Reply) -> Value {
    let mut answer = json::Map::new();
    let mut set = |key: &str, value: Value| answer.insert(key.into(), value);
    let mut contexts = Vec::new();
    let stopped = reply
        .stop_reason()
        .map(|reason| (Level::Deny, reason.to_owned()));
    match (
        event,
        reply
            .strictest()
            .or(stopped.filter(|_| event.takes_permission())),
    ) {
        (_, None) => {}
        (
            EventName::PreToolUse | EventName::PreSkillShellCommand,
            Some((mut level, mut reason)),
        ) => {
            if level == Level::Ask && *event == EventName::PreToolUse {
                level = Level::Deny;
                reason += CANNOT_ASK;
            }
            set("permission", level.name().into());
            set("user_message", reason.clone().into());
            set("agent_message", reason.into());
        }
        (EventName::UserPromptSubmit, Some((_, reason))) => {
            set("continue", false.into());
            set("user_message", reason.into());
        }
        (EventName::Stop | EventName::SubagentStop, Some((_, reason))) => {
            set("followup_message", reason.into());
        }
        (_, Some((_, reason))) => contexts.push(reason),
    }
    contexts.extend(reply.joined_context());
    if !contexts.is_empty() {
        set("additional_context", contexts.join("\n\n").into());
    }
    if let Some(input) = hook_io::updated_input(reply) {
        set("updated_input", input.clone());
    }
    // Output that is no JSON would refuse the call.
    if answer.is_empty() && reply.plain.is_empty() {
        return Value::Null;
    }
    if !reply.notices.is_empty() {
        answer
            .entry("user_message")
            .or_insert(reply.notices.join("\n").into());
    }
    answer.into()
}
