//! A project inside another, where a session would start without the outer one's guards.

use super::workspace::Workspace;
use crate::base::diagnostic::{Code, Diagnostic};
use crate::guard::PACKAGE;
use crate::project::Project;
use crate::reconcile::plan::Plan;
use crate::resolve::Resolved;

/// The client loads only the settings of the folder where it starts, so one of those must call us.
pub fn warning(workspace: &Workspace, plan: &Plan) -> Option<Diagnostic> {
    let project = &workspace.project;
    if plan.changes.is_empty() || workspace.is_leaving() || project.is_user_tier() {
        return None;
    }
    let has_guards = |project: &Project| Resolved::load(project.clone()).is_enabled(PACKAGE);
    let outer = project.enclosing().into_iter().find(has_guards)?;

    let is_coming = plan.lock.packages.contains_key(PACKAGE);
    if is_coming || Project::user_tier().is_ok_and(|user| has_guards(&user)) {
        return None;
    }
    let message = format!(
        "a session that starts here runs without the guards of {}",
        outer.root.display()
    );
    let help = format!("run `orchex install {PACKAGE}` here, or with `--global`");
    Some(Diagnostic::new(Code::Off, message).help(help))
}
