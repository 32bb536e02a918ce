//! Names the skill and the agent that suit a prompt.

use anyhow::Result;

use crate::hooks::context::Context;
use crate::model::reply::Reply;
use crate::routing::advice::advise;
use crate::routing::{self, Tool};

/// What a prompt calls for: an agent, a skill or both.
pub struct Hint {
    pub agent: Option<String>,
    pub skill: Option<String>,
    pub tool: Tool,
    /// Whether the user asked for that tool.
    is_named: bool,
    reason: String,
}

pub fn hint(context: &Context) -> Option<Hint> {
    if routing::is_delegated() {
        return None;
    }
    let advice = advise(context.resolved, &[context.client], &context.event.prompt);
    let mut hint = Hint {
        agent: None,
        skill: advice.skill,
        tool: Tool::ClaudeDirect,
        is_named: false,
        reason: advice.reason,
    };
    let Some((agent, route)) = advice.agent else {
        hint.skill.as_ref()?;
        return Some(hint);
    };

    hint.agent = Some(agent);
    if !super::is_inside(context, route.tool) {
        hint.tool = route.tool;
    }
    match advice.named_tool {
        Some(named) if named == route.tool => hint.is_named = true,
        // The model has to know that the user's wish cannot be met.
        Some(named) if !super::is_inside(context, named) => {
            hint.reason = format!("{}; {}", hint.reason, route.reason);
        }
        _ => {}
    }
    Some(hint)
}

pub fn run(context: &Context) -> Result<Reply> {
    let Some(hint) = hint(context) else {
        return Ok(Reply::default());
    };
    let (tool, reason) = (hint.tool.name(), &hint.reason);
    let text = match (&hint.skill, &hint.agent) {
        (Some(skill), Some(agent)) if hint.tool == Tool::ClaudeDirect => format!(
            "This suits the skill `{skill}`: {reason}. Use that skill. Work that you hand on \
             suits the subagent `{agent}` ({tool})."
        ),
        (Some(skill), Some(agent)) => format!(
            "This suits the skill `{skill}`: {reason}. Use that skill. Work that you hand on \
             suits `{agent}` ({tool}). {}.",
            how_to_reach(agent, &hint)
        ),
        (Some(skill), None) => format!("This suits the skill `{skill}`: {reason}. Use that skill."),
        (None, Some(agent)) => format!(
            "This suits `{agent}` ({tool}): {reason}. {}.",
            how_to_reach(agent, &hint)
        ),
        (None, None) => return Ok(Reply::default()),
    };
    Ok(Reply::context(format!("[orchex route] {text}")))
}

fn how_to_reach(agent: &str, hint: &Hint) -> String {
    let tool = hint.tool.name();
    match (hint.tool, hint.is_named) {
        (Tool::ClaudeDirect, true) => "Use that subagent, and tell it not to delegate".into(),
        (Tool::ClaudeDirect, false) => "Use that subagent".into(),
        (_, true) => format!("Run `orchex delegate {agent} --tool {tool}` with the brief on stdin"),
        (_, false) => format!("Run `orchex delegate {agent}` with the brief on stdin"),
    }
}
