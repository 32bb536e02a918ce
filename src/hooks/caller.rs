//! Makes sense of a call, whichever client it comes from and through whichever of its files.

use serde_json::Value;

use crate::base::disk::Reader;
use crate::clients::ClientId;
use crate::model::event::Event;
use crate::model::event_name::EventName;
use crate::model::hook_call;
use crate::model::level::Level;
use crate::model::place::makes_call;
use crate::model::reply::Reply;
use crate::model::tool_name::ToolName;
use crate::project::Project;

/// How the reason of a guard's verdict starts.
const FROM_A_GUARD: &str = "[orchex guard ";

/// The client's input as events. The tool of a server gets its name in orchex's terms.
pub fn events(project: &Project, client: ClientId, event: &str, payload: Value) -> Vec<Event> {
    let reader = Reader::default();
    let read = |file: &str| reader.text(&project.path(file));
    let mut events = Vec::new();
    for event in client.decode(event, payload) {
        let mut names = match &event.tool {
            ToolName::Other(tool) if !tool.is_empty() && !tool.starts_with("mcp_") => {
                client.server_tools(tool, &read)
            }
            _ => Vec::new(),
        };
        // Each guess is judged, while only one is reported.
        if event.name != EventName::PreToolUse {
            names.truncate(1);
        }
        for name in &names {
            let mut payload = event.payload().clone();
            payload["tool_name"] = name.as_str().into();
            events.push(Event::new(event.name.clone(), payload));
        }
        if names.is_empty() {
            events.push(event);
        }
    }
    events
}

/// Whether the client's own file of hooks has it call orchex on this event.
pub fn is_wired(project: &Project, client: ClientId, event: &EventName) -> bool {
    let hooks = &client.spec().hooks;
    let Some(name) = hooks.event_name(event) else {
        return false;
    };
    let text = Reader::default()
        .text(&project.path(hooks.file))
        .ok()
        .flatten();
    let file: Value = serde_json::from_str(&text.unwrap_or_default()).unwrap_or_default();
    let call = format!("{} --client {}", hook_call::for_event(name), client.name());
    let handlers = file["hooks"][name].as_array();
    handlers.is_some_and(|handlers| handlers.iter().any(|handler| makes_call(handler, &call)))
}

/// Drops the questions of guards, where the client will call again on an event on which it can ask.
pub fn postpone_questions(
    project: &Project,
    client: ClientId,
    events: &[Event],
    reply: &mut Reply,
) {
    let later = events.first().and_then(|event| client.asks_on(event));
    if later.is_some_and(|event| is_wired(project, client, &event)) {
        reply
            .verdicts
            .retain(|it| it.level != Level::Ask || !it.reason.starts_with(FROM_A_GUARD));
    }
}

/// Says so if a call lacks what the guards would judge it by.
pub fn unknown_shape(event: &Event) -> Option<String> {
    let arguments = event.payload()["tool_input"].as_object();
    let has_arguments = arguments.is_some_and(|it| !it.is_empty());
    let lacking = match &event.tool {
        _ if event.name != EventName::PreToolUse => return None,
        ToolName::Other(name) if name.is_empty() => "names no tool",
        ToolName::Bash | ToolName::PowerShell
            if !event.payload()["tool_input"]["command"].is_string() =>
        {
            "has no command"
        }
        tool if tool.is_edit() && event.file().is_none() => "names no file",
        ToolName::Read if has_arguments && event.file().is_none() => "names no file",
        _ => return None,
    };
    Some(format!(
        "orchex: no guard could judge this call: its input is of no known shape, and {lacking}. \
         A newer orchex may know this client"
    ))
}
