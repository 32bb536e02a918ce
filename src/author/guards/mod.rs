//! `guard add`, `guard list` and `guard test`.

pub mod add;
pub mod examples;
pub mod list;

use anyhow::Result;

use crate::base::diagnostic::{Code, Diagnostic};
use crate::guard::{Levels, PACKAGE};
use crate::ops::workspace::Workspace;
use crate::project::Project;
use crate::resolve::Resolved;

/// A project's guards as a hook call would find them.
struct InForce {
    resolved: Resolved,
    /// The levels of the built-in rules.
    levels: Levels,
    /// All that keeps a guard from running.
    problems: Vec<Diagnostic>,
}

impl InForce {
    fn load(project: &Project) -> Result<Self> {
        // A hook carries on without a readable intent and lock, where a command should stop.
        Workspace::open(project)?.require_setup()?;
        let resolved = Resolved::load(project.clone());

        let mut problems = resolved.guards().problems.clone();
        if !resolved.is_enabled(PACKAGE) {
            let message =
                format!("no guard runs, because `{PACKAGE}` is not installed and enabled");
            let help = format!("run `orchex install {PACKAGE}`");
            problems.push(Diagnostic::new(Code::Off, message).help(help));
        }
        // Reading the config is what finds a broken layer, so it comes first.
        let levels = resolved.config(PACKAGE);
        problems.extend(resolved.take_problems());

        Ok(Self {
            resolved,
            levels,
            problems,
        })
    }
}
