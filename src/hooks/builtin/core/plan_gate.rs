//! Once a planner has finished, implementers wait until the user has had a say.

use anyhow::Result;
use strum::{AsRefStr, EnumString};

use crate::hooks::builtin::routing::delegation;
use crate::hooks::context::Context;
use crate::hooks::session::Session;
use crate::model::event::{DEFAULT_AGENT, Event};
use crate::model::event_name::EventName;
use crate::model::level::Level;
use crate::model::reply::Reply;
use crate::model::tool_name::ToolName;

const GATE: &str = "plan-gate";
const IMPLEMENTERS: [&str; 10] = [
    "frontend-dev",
    "backend-dev",
    "backend-python-dev",
    "backend-go-dev",
    "ai-dev",
    "rag-engineer",
    "debugger",
    "tester",
    "spec-writer",
    "specialized-mcp-builder",
];
const SHOW_IT: &str = "[orchex] A plan is waiting. \
    Show it to the user and get their answer before any implementation starts.";
const NO_IMPLEMENTATION: &str = "[orchex] A plan is waiting for the user's answer, \
    so this agent must not implement it yet.";

/// What the model has heard of a plan that is waiting.
#[derive(Clone, Copy, PartialEq, AsRefStr, EnumString)]
#[strum(serialize_all = "lowercase")]
enum Gate {
    Untold,
    Told,
    Reminded,
}

impl Gate {
    /// `None` where no plan is waiting.
    fn load(session: &Session) -> Option<Self> {
        Some(session.get(GATE)?.parse().unwrap_or(Self::Told))
    }

    fn save(self, session: &Session) {
        session.put(GATE, self.as_ref());
    }
}

pub fn is_planner(agent: &str) -> bool {
    agent.eq_ignore_ascii_case("plan") || agent == "planner"
}

pub fn run(context: &Context) -> Result<Reply> {
    let Context { event, session, .. } = context;
    if let Some((agent, _)) = event.finished_agent()
        && is_planner(agent)
    {
        Gate::Untold.save(session);
    }
    let Some(gate) = Gate::load(session) else {
        return Ok(Reply::default());
    };
    if is_users_answer(event) {
        session.remove(GATE);
        return Ok(Reply::default());
    }

    Ok(match event.name {
        // On SubagentStop the context would go to the planner, and force it into another turn.
        EventName::UserPromptSubmit | EventName::PostToolUse
            if gate == Gate::Untold && event.agent_id.is_empty() =>
        {
            Gate::Told.save(session);
            Reply::context(SHOW_IT)
        }
        EventName::PreToolUse => before_call(context, gate),
        _ => Reply::default(),
    })
}

fn is_users_answer(event: &Event) -> bool {
    match event.name {
        EventName::UserPromptSubmit => !event.is_task_notification(),
        EventName::PostToolUse => {
            matches!(
                event.tool,
                ToolName::AskUserQuestion | ToolName::ExitPlanMode
            )
        }
        _ => false,
    }
}

fn before_call(context: &Context, gate: Gate) -> Reply {
    let Some(agent) = starting_agent(context) else {
        return Reply::default();
    };
    // A subagent cannot speak to the user.
    let is_main = context.event.agent_id.is_empty();
    if IMPLEMENTERS.contains(&agent.as_str()) {
        let reason = if is_main {
            format!("{SHOW_IT} `{agent}` can start once they have answered.")
        } else {
            format!("{NO_IMPLEMENTATION} Report that `{agent}` could not start.")
        };
        return Reply::verdict(GATE, Level::Deny, reason);
    }
    if is_main && agent == DEFAULT_AGENT && gate != Gate::Reminded {
        Gate::Reminded.save(&context.session);
        return Reply::context(if gate == Gate::Told {
            NO_IMPLEMENTATION
        } else {
            SHOW_IT
        });
    }
    Reply::default()
}

/// The agent that this call starts, as a subagent or through `orchex delegate`.
fn starting_agent(context: &Context) -> Option<String> {
    if context.event.tool == ToolName::Agent {
        return Some(context.event.subagent_type().to_owned());
    }
    let mut commands = context.commands().iter();
    let (agent, _) = commands.find_map(|command| delegation(context, command))?;
    Some(agent)
}
