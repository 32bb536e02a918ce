//! Names the agent that suits a prompt.

use anyhow::Result;

use crate::hooks::context::Context;
use crate::model::reply::Reply;
use crate::routing::keywords::Router;
use crate::routing::{self, Routes, Tool};

/// The agent and tool that a prompt calls for, with the reason.
pub fn expected(context: &Context) -> Option<(String, Tool, String)> {
    let decision = context
        .resolved
        .config::<Router>(routing::PACKAGE)
        .decide(context.event.text("prompt"));
    let agent = decision.agent.filter(|_| !routing::is_delegated())?;
    let (tool, _) = context
        .resolved
        .config::<Routes>(routing::PACKAGE)
        .tool(&agent, None);
    Some((
        agent,
        if super::is_inside(context, tool) {
            Tool::ClaudeDirect
        } else {
            tool
        },
        decision.reason,
    ))
}

pub fn run(context: &Context) -> Result<Reply> {
    let Some((agent, tool, reason)) = expected(context) else {
        return Ok(Reply::default());
    };
    let how = if tool == Tool::ClaudeDirect {
        "Use that subagent".into()
    } else {
        format!("Run `orchex delegate {agent}` with the brief on stdin")
    };
    Ok(Reply::context(format!(
        "[orchex route] This suits `{agent}` ({}): {reason}. {how}.",
        tool.name()
    )))
}
