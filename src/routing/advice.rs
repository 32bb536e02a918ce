//! What a prompt calls for, out of what the project has. `route` and the hook both say this.

use super::keywords::{Choice, Router, Score};
use super::{PACKAGE, Route, Routes, Tool};
use crate::base::path;
use crate::clients::ClientId;
use crate::model::item::Kind;
use crate::project::Project;
use crate::resolve::Resolved;

pub struct Advice {
    pub agent: Option<(String, Route)>,
    pub skill: Option<String>,
    /// The tool that the user asked for.
    pub named_tool: Option<Tool>,
    pub reason: String,
    /// Of the agents, the best first.
    pub scores: Vec<Score>,
}

/// Only what one of `clients` has is named.
pub fn advise(resolved: &Resolved, clients: &[ClientId], prompt: &str) -> Advice {
    let router: Router = resolved.config(PACKAGE);
    let reading = router.read(prompt);
    let has = |kind, name: &str| is_installed(resolved, clients, kind, name);
    let agent = if_installed(reading.agent(), |name| has(Kind::Agent, name));
    let skill = if_installed(reading.skill(), |name| has(Kind::Skill, name));
    let named_tool = reading.tool();

    let reason = if agent.name.is_none() && skill.name.is_some() {
        skill.reason
    } else {
        agent.reason
    };
    let mut skill = skill.name;
    // An agent's skill would pick its own tools, and so overrule the user.
    if let (None, None, Some(agent)) = (&skill, named_tool, &agent.name) {
        let mut skills = router.skills_of(agent);
        skill = skills.find(|name| has(Kind::Skill, name)).cloned();
    }

    let with_route = |name: String| {
        let route = resolved.config::<Routes>(PACKAGE).route(&name, named_tool);
        (name, route)
    };
    Advice {
        agent: agent.name.map(with_route),
        skill,
        named_tool,
        reason,
        scores: agent.scores,
    }
}

/// The runner-up does not take the place of what is missing: it suits the prompt no better for that.
fn if_installed(mut choice: Choice, has: impl Fn(&str) -> bool) -> Choice {
    if let Some(name) = choice.name.take_if(|name| !has(name)) {
        choice.reason = format!("{name} suits it, but is not installed");
    }
    choice
}

/// The files decide, so that what is excluded does not count, and what is hand-made does.
fn is_installed(resolved: &Resolved, clients: &[ClientId], kind: Kind, name: &str) -> bool {
    if path::check_name(name).is_err() {
        return false;
    }
    let is_in = |project: &Project, client: &ClientId| {
        let read = |file: &str| resolved.reader.text(&project.path(file));
        if kind == Kind::Agent {
            return matches!(client.installed_agent(name, &read), Ok(Some(_)));
        }
        // A client's skills lie in `skills/`, in one of its folders.
        let mut folders = client.spec().owns.iter().filter(|it| it.ends_with('/'));
        folders.any(|it| {
            project
                .path(&format!("{it}skills/{name}/SKILL.md"))
                .is_file()
        })
    };
    clients.iter().any(|client| {
        is_in(&resolved.project, client)
            || (client.spec().has_user_tier
                && Project::user_tier().is_ok_and(|home| is_in(&home, client)))
    })
}
