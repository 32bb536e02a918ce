//! Judges one command line as a session would. The command is never run.

use std::env;

use anyhow::Result;
use serde::Serialize;
use serde_json::json;

use super::catalog::{self, Bench};
use super::{InForce, Place};
use crate::base::diagnostic::Diagnostic;
use crate::hooks;
use crate::hooks::context::Rehearsal;
use crate::model::event::Event;
use crate::model::event_name::EventName;
use crate::model::level::Level;
use crate::model::reply::Reply;
use crate::model::tool_name::ToolName;
use crate::resolve::Resolved;

#[derive(Serialize)]
pub struct Judgement {
    /// `deny`, `ask` or `allow`.
    pub verdict: &'static str,
    pub guards: Vec<Objection>,
    pub problems: Vec<Diagnostic>,
}

#[derive(Serialize)]
pub struct Objection {
    guard: String,
    action: &'static str,
    pub reason: String,
}

/// In a catalog that is no project, the guards of all its packages judge.
pub fn judge(place: &Place, command: &str) -> Result<Judgement> {
    let (reply, problems) = if let Some(root) = place.bare_catalog() {
        let mut bench = Bench::of(root)?;
        let guards = bench.guards().into_iter().flatten().collect();
        let resolved = catalog::with_only(bench.resolved, guards);
        (rehearse(&resolved, command), bench.problems)
    } else {
        let in_force = InForce::load(&place.project)?;
        (rehearse(&in_force.resolved, command), in_force.problems)
    };

    let verdict = if reply.verdicts.iter().any(|it| it.level == Level::Deny) {
        Level::Deny.name()
    } else if reply.verdicts.is_empty() {
        "allow"
    } else {
        Level::Ask.name()
    };
    let guards = reply.verdicts.into_iter().map(|it| Objection {
        guard: it.guard,
        action: it.level.name(),
        reason: it.reason,
    });
    Ok(Judgement {
        verdict,
        guards: guards.collect(),
        problems,
    })
}

fn rehearse(resolved: &Resolved, command: &str) -> Reply {
    let root = &resolved.project.root;
    let inside = env::current_dir().ok().filter(|it| it.starts_with(root));
    let payload = json!({
        "cwd": inside.as_ref().unwrap_or(root).to_string_lossy(),
        "tool_name": ToolName::Bash.as_str(),
        "tool_input": { "command": command },
    });
    let event = Event::new(EventName::PreToolUse, payload);
    hooks::rehearse(resolved, &event, Rehearsal::Question)
}
