//! `route`: says which skill, agent and tool a prompt would go to, and why.

use anyhow::Result;
use serde::Serialize;

use super::text_or_stdin;
use crate::base::ui;
use crate::cli::Exit;
use crate::cli::args::Common;
use crate::clients::ClientId;
use crate::resolve::Resolved;
use crate::routing::advice::advise;
use crate::routing::keywords::Score;
use crate::routing::{self, Routes, Tool};

#[derive(Serialize)]
struct Explanation {
    agent: Option<String>,
    skill: Option<String>,
    tool: Option<Tool>,
    reason: String,
    scores: Vec<Score>,
}

pub fn route(common: &Common, words: &[String], agent: Option<String>) -> Result<Exit> {
    let resolved = Resolved::load(common.project()?);
    let routes: Routes = resolved.config(routing::PACKAGE);
    let explanation = match agent {
        Some(agent) => of_agent(&resolved, &routes, agent)?,
        None if words == [""] => of_prompt(&resolved, ""),
        None => of_prompt(&resolved, &text_or_stdin(words)?),
    };

    for problem in resolved.take_problems() {
        ui::warn(problem);
    }
    for warning in resolved.suspect_overrides(routing::PACKAGE) {
        ui::warn(warning);
    }

    if common.json {
        ui::json(&explanation);
        return Ok(Exit::DONE);
    }
    match (explanation.agent, explanation.tool) {
        (Some(agent), Some(tool)) => ui::out(format_args!("{agent}: {}", tool.name())),
        _ if explanation.skill.is_some() => ui::out("no agent"),
        _ => ui::out("no hint"),
    }
    ui::out(explanation.reason);
    if let Some(skill) = explanation.skill {
        ui::out(format_args!("skill: {skill}"));
    }
    Ok(Exit::DONE)
}

fn of_agent(resolved: &Resolved, routes: &Routes, agent: String) -> Result<Explanation> {
    // An agent that the config does not list must at least be installed.
    if !routes.agents.contains_key(&agent) {
        routing::delegate::installed_instructions(resolved, routes, &agent)?;
    }
    let route = routes.route(&agent, None);
    Ok(Explanation {
        agent: Some(agent),
        skill: None,
        tool: Some(route.tool),
        reason: route.reason,
        scores: Vec::new(),
    })
}

fn of_prompt(resolved: &Resolved, prompt: &str) -> Explanation {
    let clients: Vec<ClientId> = ClientId::all().collect();
    let advice = advise(resolved, &clients, prompt);
    let (agent, route) = advice.agent.unzip();
    let reason = match &route {
        Some(route) => format!("{}; {}", advice.reason, route.reason),
        None => advice.reason,
    };
    Explanation {
        agent,
        skill: advice.skill,
        tool: route.map(|route| route.tool),
        reason,
        scores: advice.scores,
    }
}
