//! Which tiers answer a call, and with which of their hooks.
//!
//! A client calls orchex once from the project's settings and once from the user's. A package that
//! is in both tiers runs once, from the project. Each tier has a `guards.yaml`, though, and both
//! are enforced.

use anyhow::Result;

use super::handler::Selection;
use crate::base::path;
use crate::model::event::Event;
use crate::project::Project;
use crate::resolve::Resolved;

/// Whose settings hold the entry that made the call.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Origin {
    #[default]
    Project,
    User,
}

pub struct Tier {
    pub resolved: Resolved,
    pub selection: Selection,
}

impl Tier {
    fn whole(resolved: Resolved) -> Self {
        Self {
            resolved,
            selection: Selection::default(),
        }
    }

    /// An agent in a worktree is checked by the main checkout's packages, against its own files.
    pub fn enter_worktree_of(&mut self, event: &Event) {
        let place = event.edited_file().unwrap_or_else(|| event.cwd());
        if let Some(worktree) = self.resolved.project.worktree_at(&place) {
            self.resolved.project = worktree;
        }
    }
}

pub fn for_events(project: Project, origin: Origin, events: &[Event]) -> Result<Vec<Tier>> {
    let mut tiers = load(project, origin)?;
    if let Some(event) = events.first() {
        for tier in &mut tiers {
            tier.enter_worktree_of(event);
        }
    }
    Ok(tiers)
}

fn load(project: Project, origin: Origin) -> Result<Vec<Tier>> {
    if origin == Origin::Project {
        return Ok(vec![Tier::whole(Resolved::load(project))]);
    }
    let user = Resolved::of_user_tier(project.clone())?;
    if project.is_user_tier() {
        return Ok(vec![Tier::whole(user)]);
    }

    let own = Resolved::load(project);
    let selection = Selection::only_guards_of(own.enabled());
    if skips_project_settings(&own.project) {
        // No other call comes for the project, so its guards run here.
        let own = Tier {
            resolved: own,
            selection,
        };
        return Ok(vec![Tier::whole(user), own]);
    }
    Ok(vec![Tier {
        resolved: user,
        selection,
    }])
}

/// Claude Code skips the project's settings, and so its hooks, when it is started in a subfolder.
fn skips_project_settings(project: &Project) -> bool {
    std::env::var_os("CLAUDE_PROJECT_DIR")
        .is_some_and(|start| path::resolve(start.as_ref()) != project.root)
}
