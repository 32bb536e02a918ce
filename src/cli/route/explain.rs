//! `route`: says which agent and tool a prompt would go to, and why.

use anyhow::Result;
use serde::Serialize;

use super::text_or_stdin;
use crate::base::ui;
use crate::cli::Exit;
use crate::cli::args::Common;
use crate::resolve::Resolved;
use crate::routing::keywords::{Router, Score};
use crate::routing::{self, Routes, Tool};

#[derive(Serialize)]
struct Explanation {
    agent: Option<String>,
    tool: Option<Tool>,
    reason: String,
    scores: Vec<Score>,
}

pub fn route(common: &Common, words: &[String], agent: Option<String>) -> Result<Exit> {
    let resolved = Resolved::load(common.project()?);
    let routes: Routes = resolved.config(routing::PACKAGE);
    let explanation = match agent {
        Some(agent) => of_agent(&resolved, &routes, agent)?,
        None if words == [""] => of_prompt(&resolved, &routes, ""),
        None => of_prompt(&resolved, &routes, &text_or_stdin(words)?),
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
        _ => ui::out("no hint"),
    }
    ui::out(explanation.reason);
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
        tool: Some(route.tool),
        reason: route.reason,
        scores: Vec::new(),
    })
}

fn of_prompt(resolved: &Resolved, routes: &Routes, prompt: &str) -> Explanation {
    let decision = resolved.config::<Router>(routing::PACKAGE).decide(prompt);
    let route = decision
        .agent
        .as_ref()
        .map(|agent| routes.route(agent, None));
    let reason = match &route {
        Some(route) => format!("{}; {}", decision.reason, route.reason),
        None => decision.reason,
    };
    Explanation {
        agent: decision.agent,
        tool: route.map(|route| route.tool),
        reason,
        scores: decision.scores,
    }
}
