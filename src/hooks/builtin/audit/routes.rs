//! Logs the route that a prompt called for, and each route that was then taken.

use anyhow::Result;
use serde::Deserialize;
use serde_json::json;

use crate::base::lenient::List;
use crate::hooks::builtin::routing::{delegation, direct_call, router};
use crate::hooks::context::Context;
use crate::log::excerpt;
use crate::model::reply::Reply;
use crate::routing::Tool;

const EXPECTED: &str = "expected-route";

#[derive(Default, Deserialize)]
struct Settings {
    max_excerpt_chars: usize,
    helper_agents: List<String>,
}

pub fn run(context: &Context) -> Result<Reply> {
    let event = context.event;
    let settings = || context.resolved.config::<Settings>("route-audit");
    if event.name == "UserPromptSubmit" {
        if !event.is_task_notification() {
            let (agent, tool) = router::expected(context)
                .map_or((None, Tool::ClaudeDirect), |(agent, tool, _)| {
                    (Some(agent), tool)
                });
            context.session.put(
                EXPECTED,
                &format!("{}\t{}", tool.name(), agent.as_deref().unwrap_or_default()),
            );
            let text = Some(settings().max_excerpt_chars)
                .filter(|limit| *limit > 0)
                .map(|limit| excerpt(event.text("prompt"), limit));
            super::log(
                context,
                "prompt",
                &json!({ "text": text, "expected_agent": agent, "expected_tool": tool }),
            )?;
        }
        return Ok(Reply::default());
    }

    let by_shell = |command| {
        delegation(context, command).or_else(|| Some((String::new(), direct_call(command)?)))
    };
    let taken = if event.tool() == "Agent" {
        Some((event.subagent_type().into(), Tool::ClaudeDirect))
    } else {
        context.commands().iter().find_map(by_shell)
    };
    // What a subagent does next is its own affair, not a route from the prompt.
    let Some((agent, tool)) = taken.filter(|_| event.text("agent_id").is_empty()) else {
        return Ok(Reply::default());
    };
    let expected = context.session.get(EXPECTED).unwrap_or_default();
    let (expected_tool, expected_agent) = expected
        .split_once('\t')
        .unwrap_or((Tool::ClaudeDirect.name(), ""));
    let matched = if agent.is_empty() || expected_agent.is_empty() {
        tool.name() == expected_tool
    } else {
        agent == expected_agent
    };
    let fields = json!({
        "name": if event.tool() == "Agent" { format!("task:{agent}") } else { format!("bash:{}", tool.name()) },
        "expected": if expected_agent.is_empty() { expected_tool.into() } else { format!("{expected_agent} ({expected_tool})") },
        "ok": (!settings().helper_agents.contains(&agent)).then_some(matched),
    });
    super::log(context, "route", &fields)?;
    Ok(Reply::default())
}
