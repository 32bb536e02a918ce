//! Tells a conversation that starts its route and its language, where these are not the defaults.
//!
//! The installed agents cannot hold either: both depend on personal config, and on the machine.

use anyhow::Result;
use serde::Deserialize;

use crate::base::text;
use crate::clients::ClientId;
use crate::hooks::context::Context;
use crate::model::event_name::EventName;
use crate::model::reply::Reply;
use crate::routing::{self, Tool};

#[derive(Default, Deserialize)]
#[serde(default)]
struct Settings {
    language: Languages,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Languages {
    user_output: Option<String>,
    cli_query: Option<String>,
}

pub fn run(context: &Context) -> Result<Reply> {
    let Settings { language } = context.resolved.config(routing::PACKAGE);
    let is_subagent = context.event.name == EventName::SubagentStart;
    let route = if is_subagent { route(context) } else { None };
    let writes_briefs = !is_subagent || route.is_some();

    let mut lines = Vec::from_iter(route);
    if let Some(name) = chosen(language.user_output.as_deref(), "auto") {
        lines.push(format!(
            "[orchex] Language: {name}. Write answers and reports in it. Code, comments and \
             commit messages follow the repository."
        ));
    }
    if writes_briefs && let Some(name) = chosen(language.cli_query.as_deref(), "english") {
        lines.push(format!("[orchex] Write briefs for another CLI in {name}."));
    }
    if lines.is_empty() {
        return Ok(Reply::default());
    }
    Ok(Reply::context(lines.join("\n")))
}

/// A language that is set to something other than its default.
fn chosen(value: Option<&str>, default: &str) -> Option<String> {
    let name = value?.trim();
    if name.is_empty() || name.eq_ignore_ascii_case(default) {
        return None;
    }
    Some(text::clip(name, 200))
}

/// How the subagent hands its work over, unless it does the work itself.
fn route(context: &Context) -> Option<String> {
    let agent = &context.event.agent_type;
    let tool = super::routes(context).route(agent, None).tool;
    if tool == Tool::ClaudeDirect || super::is_inside(context, tool) || is_clients_own(context) {
        return None;
    }
    Some(format!(
        "[orchex] Route: {}. Hand the work over with `orchex delegate {}` and a brief on stdin, \
         unless your caller says that delegation has failed.",
        tool.name(),
        shlex::try_quote(agent).ok()?
    ))
}

/// Where a project leaves out one of our agents, Claude Code may start its own of that name.
fn is_clients_own(context: &Context) -> bool {
    let file = format!(".claude/agents/{}.md", context.event.agent_type);
    context.client == ClientId::CLAUDE
        && !context.resolved.tier.path(&file).exists()
        && !context.project.path(&file).exists()
}
