//! Once a planner has finished, implementers wait until the user has had a say.

use anyhow::Result;

use crate::hooks::builtin::routing::delegation;
use crate::hooks::context::Context;
use crate::model::level::Level;
use crate::model::reply::Reply;

const GATE: &str = "plan-gate";
const IMPLEMENTERS: [&str; 9] = [
    "frontend-dev",
    "backend-python-dev",
    "backend-go-dev",
    "ai-dev",
    "rag-engineer",
    "debugger",
    "tester",
    "spec-writer",
    "specialized-mcp-builder",
];
const SHOW_IT: &str = "[orchex] A plan is waiting. Show it to the user and get their answer before any implementation starts.";

pub fn is_planner(agent: &str) -> bool {
    agent.eq_ignore_ascii_case("plan") || agent == "planner"
}

pub fn run(context: &Context) -> Result<Reply> {
    let (event, session) = (context.event, &context.session);
    if event
        .finished_agent()
        .is_some_and(|(agent, _)| is_planner(agent))
    {
        session.put(GATE, "untold");
    }
    let Some(gate) = session.get(GATE) else {
        return Ok(Reply::default());
    };
    let delegated = context
        .commands()
        .iter()
        .find_map(|command| Some(delegation(context, command)?.0));
    let agent = if event.tool() == "Agent" {
        event.subagent_type()
    } else {
        delegated.as_deref().unwrap_or_default()
    };
    let is_answer =
        event.name == "PostToolUse" && matches!(event.tool(), "AskUserQuestion" | "ExitPlanMode");
    Ok(match (&*event.name, agent) {
        (name, _) if is_answer || name == "UserPromptSubmit" && !event.is_task_notification() => {
            session.remove(GATE);
            Reply::default()
        }
        // Not on SubagentStop, where context would go to the planner and force it into another turn.
        ("UserPromptSubmit" | "PostToolUse", _) if gate == "untold" => {
            session.put(GATE, "told");
            Reply::context(SHOW_IT)
        }
        ("PreToolUse", agent) if IMPLEMENTERS.contains(&agent) => Reply::verdict(
            GATE,
            Level::Deny,
            format!("{SHOW_IT} `{agent}` can start once they have answered."),
        ),
        ("PreToolUse", "general-purpose") if gate != "reminded" => {
            session.put(GATE, "reminded");
            Reply::context(SHOW_IT)
        }
        _ => Reply::default(),
    })
}
