//! The shape of every command that changes a project: edit the intent in memory, make one plan, apply it.

use std::borrow::Cow;
use std::path::PathBuf;

use anyhow::Result;

use super::args::{Common, Writing};
use super::{Exit, changes, consent};
use crate::base::diagnostic::Diagnostic;
use crate::ops::workspace::{self, Workspace};
use crate::project::Project;
use crate::reconcile::plan::Plan;
use crate::render::Desired;
use crate::render::third_party;
use crate::source::{Access, BUILTIN};

pub const READ_ONLY: Writing = Writing {
    dry_run: true,
    force: false,
    yes: false,
    access: Access::Pinned,
};

#[derive(Default)]
pub struct Outcome {
    pub desired: Desired,
    /// Once it is applied, its writes no longer hold their bytes.
    pub plan: Plan,
    pub warnings: Vec<Diagnostic>,
    pub backups: Option<PathBuf>,
    /// What the command did, in the user's terms; empty where the changes say it all.
    pub headline: String,
}

/// `edit` returns the headline.
pub fn converge(
    project: &Project,
    writing: Writing,
    edit: impl FnOnce(&mut Workspace) -> Result<String>,
) -> Result<Outcome> {
    let exclusive = (!writing.dry_run).then(|| project.lock()).transpose()?;
    let mut workspace = Workspace::open(project)?;
    (workspace.options.force, workspace.access) = (writing.force, writing.access);
    let mut headline = edit(&mut workspace)?;
    if workspace.is_from_python() && !workspace.leaving {
        headline = workspace.upgrade()? + &headline;
    }
    let desired = workspace.desired()?;
    let mut plan = workspace.plan(&desired)?;
    let (leaving, mut warnings) = (workspace.leaving, workspace.reader.take_warnings());
    if writing.access != Access::Pinned {
        warnings.extend(news(&desired, &plan, &workspace));
    }
    consent::obtain(&workspace, &desired, writing, &mut warnings)?;
    if leaving && plan.changes.is_empty() {
        headline = format!(
            "Nothing to uninstall: orchex is not set up in {}.",
            project.root.display()
        );
    }
    let mut backups = None;
    if let Some(exclusive) = &exclusive {
        backups = workspace.apply(&plan, exclusive)?;
        // What follows renders everything once more, so first let go of what is now on disk.
        drop(workspace);
        plan.writes
            .iter_mut()
            .flat_map(|write| &mut write.blob)
            .for_each(|blob| blob.bytes = Cow::default());
        if !leaving && plan.conflicts().next().is_none() {
            workspace::remember_if_clean(project, exclusive);
        }
    }
    Ok(Outcome {
        desired,
        plan,
        warnings,
        backups,
        headline,
    })
}

/// What the user should know of the things that this plan brings, said once and not on every later run.
fn news(desired: &Desired, plan: &Plan, workspace: &Workspace) -> Vec<Diagnostic> {
    let written = plan
        .changes
        .iter()
        .filter_map(|change| desired.outputs.get(&change.slot));
    let hidden = written
        .filter(|output| output.origin.source.as_deref() != Some(BUILTIN))
        .filter_map(third_party::hidden_text);
    let is_new = |package: &String| {
        workspace.options.arriving.contains(package)
            || plan
                .changes
                .iter()
                .any(|change| change.package.as_ref() == Some(package))
    };
    let uncarried = desired
        .uncarried
        .iter()
        .filter(|(package, _)| is_new(package))
        .map(|(package, part)| format!("plugin {package}: not carried: {part}"));
    hidden
        .chain(uncarried)
        .map(Diagnostic::from)
        .chain(crate::ops::delivery::warnings(desired, plan))
        .collect()
}

/// The plan of a sync, without writing and without the stat cache.
pub fn preview(project: &Project) -> Result<Outcome> {
    converge(project, READ_ONLY, |workspace| {
        workspace.require_setup().map(|()| String::new())
    })
}

pub fn run(
    common: &Common,
    writing: Writing,
    edit: impl FnOnce(&mut Workspace) -> Result<String>,
) -> Result<Exit> {
    Ok(changes::report(
        common,
        &converge(&common.project()?, writing, edit)?,
        writing.dry_run,
    ))
}
