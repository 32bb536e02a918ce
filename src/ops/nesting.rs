//! A project inside another, where a session would start without the outer one's guards.

use anyhow::{Result, bail};

use super::workspace::Workspace;
use crate::base::diagnostic::{Code, Diagnostic};
use crate::guard::PACKAGE;
use crate::project::Project;
use crate::reconcile::plan::Plan;
use crate::resolve::Resolved;

/// The client loads only the settings of the folder where it starts, so one of those must call us.
pub fn warning(workspace: &Workspace, plan: &Plan) -> Option<Diagnostic> {
    let project = &workspace.project;
    let is_guarded = plan.lock.packages.contains_key(PACKAGE);
    if is_guarded || plan.changes.is_empty() || workspace.is_leaving() || project.is_user_tier() {
        return None;
    }
    let has_guards = |project: &Project| Resolved::load(project.clone()).is_enabled(PACKAGE);
    let outer = project.enclosing().into_iter().find(has_guards)?;
    if Project::user_tier().is_ok_and(|user| has_guards(&user)) {
        return None;
    }
    let message = format!(
        "a session that starts here runs without the guards of {}",
        outer.root.display()
    );
    let help = format!("run `orchex install {PACKAGE}` here, or with `--global`");
    Some(Diagnostic::new(Code::Off, message).help(help))
}

/// A project at or above another's scope would take the folder from it, and break its sync.
pub fn refuse_over_scope(workspace: &Workspace) -> Result<()> {
    let project = &workspace.project;
    if workspace.is_set_up() || workspace.is_leaving() {
        return Ok(());
    }
    for outer in project.enclosing() {
        for folder in Resolved::load(outer.clone()).intent.folders() {
            if outer.path(&folder).starts_with(&project.root) {
                let message = format!("{folder} is a scope of {}", outer.root.display());
                let help = format!("run `orchex install PACKAGE --in {folder}` in that project");
                bail!(Diagnostic::new(Code::Conflict, message).help(help));
            }
        }
    }
    Ok(())
}
