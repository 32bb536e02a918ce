//! `guard add`, `guard list` and `guard test`.

pub mod add;
pub mod catalog;
pub mod command;
pub mod examples;
pub mod list;

use anyhow::Result;

use crate::base::diagnostic::Diagnostic;
use crate::guard::PACKAGE;
use crate::ops::guard_state::{self, GuardState};
use crate::ops::workspace::Workspace;
use crate::project::{INTENT, Project};
use crate::resolve::Resolved;

/// Where a command is run. A catalog can be a project too.
pub struct Place {
    pub project: Project,
    pub catalog: Option<Project>,
}

impl Place {
    /// The catalog, if this is no project besides.
    pub fn bare_catalog(&self) -> Option<&Project> {
        let is_set_up = self.project.path(INTENT).exists();
        self.catalog.as_ref().filter(|_| !is_set_up)
    }
}

/// A project's guards as a hook call would find them.
struct InForce {
    resolved: Resolved,
    states: Vec<GuardState>,
    /// All that keeps a guard from running.
    problems: Vec<Diagnostic>,
}

impl InForce {
    fn load(project: &Project) -> Result<Self> {
        // A hook carries on without a readable intent and lock, where a command should stop.
        Workspace::open(project)?.require_setup()?;
        let resolved = Resolved::load(project.clone());
        // A source that is not fetched takes no guard away: they are in committed files.
        if resolved.is_enabled(PACKAGE) {
            resolved.take_problems();
        }

        let mut all = guard_state::without_lines(&resolved)?;
        all.problems.extend(resolved.take_problems());
        Ok(Self {
            resolved,
            states: all.guards,
            problems: all.problems,
        })
    }
}
