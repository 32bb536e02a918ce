//! Logs the route that a prompt called for, and each route that was then taken.

use anyhow::Result;
use serde::Deserialize;

use super::{ROUTE_AUDIT, log};
use crate::base::lenient::List;
use crate::hooks::builtin::routing::{delegation, direct_call, router};
use crate::hooks::context::Context;
use crate::log::excerpt;
use crate::log::record::Record;
use crate::model::event_name::EventName;
use crate::model::reply::Reply;
use crate::model::tool_name::ToolName;
use crate::routing::Tool;

/// The session's note of what the last prompt called for: a tool, a tab, and perhaps an agent.
const EXPECTED: &str = "expected-route";

#[derive(Default, Deserialize)]
struct Settings {
    max_excerpt_chars: usize,
    helper_agents: List<String>,
}

/// Work that the main conversation has handed on.
struct Handover {
    /// As the log names it.
    name: String,
    agent: Option<String>,
    tool: Tool,
}

pub fn run(context: &Context) -> Result<Reply> {
    let event = context.event;
    if event.name == EventName::UserPromptSubmit {
        if !event.is_task_notification() {
            log_prompt(context)?;
        }
    } else if let Some(handover) = handover(context) {
        // What a subagent does next is not a route from the prompt.
        if event.agent_id.is_empty() {
            log_route(context, handover)?;
        }
    }
    Ok(Reply::default())
}

fn log_prompt(context: &Context) -> Result<()> {
    let hint = router::hint(context);
    let expected_tool = hint.as_ref().map_or(Tool::ClaudeDirect, |hint| hint.tool);
    let (expected_agent, skill) = hint.map_or((None, None), |hint| (hint.agent, hint.skill));
    let agent = expected_agent.as_deref().unwrap_or_default();
    let note = format!("{}\t{agent}", expected_tool.name());
    context.session.put(EXPECTED, &note);

    let settings: Settings = context.resolved.config(ROUTE_AUDIT);
    let text = match settings.max_excerpt_chars {
        0 => None,
        limit => Some(excerpt(&context.event.prompt, limit)),
    };
    let record = Record::Prompt {
        text,
        expected_agent,
        skill,
        expected_tool,
    };
    log(context, &record)
}

fn handover(context: &Context) -> Option<Handover> {
    if context.event.tool == ToolName::Agent {
        let agent = context.event.subagent_type();
        return Some(Handover {
            name: format!("task:{agent}"),
            agent: Some(agent.into()),
            tool: Tool::ClaudeDirect,
        });
    }

    let by_shell = |agent, tool: Tool| Handover {
        name: format!("bash:{}", tool.name()),
        agent,
        tool,
    };
    for command in context.commands() {
        if let Some((agent, tool)) = delegation(context, command) {
            return Some(by_shell(Some(agent), tool));
        }
        if let Some(tool) = direct_call(command) {
            return Some(by_shell(None, tool));
        }
    }
    None
}

fn log_route(context: &Context, handover: Handover) -> Result<()> {
    let note = context.session.get(EXPECTED).unwrap_or_default();
    let (expected_tool, expected_agent) = match note.split_once('\t') {
        Some((tool, "")) => (tool, None),
        Some((tool, agent)) => (tool, Some(agent)),
        None => (Tool::ClaudeDirect.name(), None),
    };
    let matched = match (&handover.agent, expected_agent) {
        (Some(agent), Some(expected)) => agent == expected,
        _ => handover.tool.name() == expected_tool,
    };

    let settings: Settings = context.resolved.config(ROUTE_AUDIT);
    let is_helper = handover
        .agent
        .is_some_and(|agent| settings.helper_agents.contains(&agent));
    let record = Record::Route {
        name: handover.name,
        expected: match expected_agent {
            Some(agent) => format!("{agent} ({expected_tool})"),
            None => expected_tool.into(),
        },
        ok: if is_helper { None } else { Some(matched) },
    };
    log(context, &record)
}
