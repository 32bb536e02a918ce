//! Names the agent that suits a prompt.

use anyhow::Result;

use crate::hooks::context::Context;
use crate::model::reply::Reply;
use crate::routing::keywords::Router;
use crate::routing::{self, Tool};

/// What a prompt calls for.
pub struct Hint {
    pub agent: String,
    pub tool: Tool,
    reason: String,
}

pub fn hint(context: &Context) -> Option<Hint> {
    let router: Router = context.resolved.config(routing::PACKAGE);
    let decision = router.decide(&context.event.prompt);
    let agent = decision.agent?;
    if routing::is_delegated() {
        return None;
    }

    let mut tool = super::routes(context).route(&agent, None).tool;
    if super::is_inside(context, tool) {
        tool = Tool::ClaudeDirect;
    }
    Some(Hint {
        agent,
        tool,
        reason: decision.reason,
    })
}

pub fn run(context: &Context) -> Result<Reply> {
    let Some(hint) = hint(context) else {
        return Ok(Reply::default());
    };
    let agent = hint.agent;
    let how = if hint.tool == Tool::ClaudeDirect {
        "Use that subagent".into()
    } else {
        format!("Run `orchex delegate {agent}` with the brief on stdin")
    };
    Ok(Reply::context(format!(
        "[orchex route] This suits `{agent}` ({}): {}. {how}.",
        hint.tool.name(),
        hint.reason
    )))
}
