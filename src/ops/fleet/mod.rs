//! Finds many projects, and does one job in each.

pub mod search;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use strum::IntoStaticStr;

use super::patch;
use super::pins::{self, Standing, Update};
use super::transaction::{self, Options, Outcome};
use super::workspace::Workspace;
use crate::base::diagnostic::Diagnostic;
use crate::base::disk::Reader;
use crate::project::Project;
use crate::project::intent::Intent;
use crate::project::lock::Lock;

/// A command's own part of a transaction. It returns the headline.
pub type Edit<'a> = &'a (dyn Fn(&mut Workspace) -> Result<String> + Sync);

#[derive(Clone, Copy)]
pub enum Job<'a> {
    Status,
    Check,
    Diff,
    Sync,
    /// An edit whose dry run shows the diff.
    Update(Edit<'a>),
    Edit(Edit<'a>),
}

impl Job<'_> {
    fn writes(self) -> bool {
        matches!(self, Self::Sync | Self::Update(_) | Self::Edit(_))
    }
}

#[derive(Clone, Copy, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum ProjectState {
    Ok,
    /// It is up to date with its pins, and a remote has moved on.
    Behind,
    Stale,
    #[strum(serialize = "would change")]
    WouldChange,
    Updated,
    Conflict,
}

/// What a job found or did in one project.
pub struct Visit {
    pub state: ProjectState,
    /// Whether the job leaves something for the user to do.
    pub has_findings: bool,
    pub outcome: Outcome,
    pub patch: Option<String>,
    /// Only `Job::Status` asks the remotes.
    pub standings: Option<Vec<Standing>>,
}

/// Fails if none of the projects has a source of this name.
pub fn require_source(folders: &[PathBuf], name: &str) -> Result<()> {
    let mut known = BTreeSet::new();
    for folder in folders {
        if let Ok(project) = Project::at(folder)
            && let Ok(Some((intent, _))) = Intent::load(&project, &Reader::default())
        {
            known.extend(intent.sources.into_keys());
            // A source that a package brought is only in the lock.
            if let Ok(Some(lock)) = Lock::load(&project, &Reader::default()) {
                known.extend(lock.sources.into_keys());
            }
        }
    }
    if !known.contains(name) {
        bail!(Diagnostic::unknown("source", name, known));
    }
    Ok(())
}

pub fn visit(folder: &Path, job: Job, options: Options) -> Result<Visit> {
    let project = &Project::at(folder)?;
    let outcome = match job {
        Job::Status | Job::Check | Job::Diff => transaction::check(project)?,
        Job::Sync => super::sync::run(project, options)?,
        Job::Update(edit) | Job::Edit(edit) => transaction::run(project, options, edit)?,
    };
    let patch = match job {
        Job::Diff => Some(patch::of(project, &outcome)?),
        Job::Update(_) if options.dry_run => Some(patch::of(project, &outcome)?),
        _ => None,
    };
    let standings = match job {
        Job::Status => Some(pins::standings(project, &outcome.plan.lock.sources)),
        _ => None,
    };

    let has_conflicts = outcome.plan.conflicts().next().is_some();
    let has_changes = !outcome.plan.changes.is_empty();
    let remotes = standings.as_deref().unwrap_or_default();
    let state = if has_conflicts {
        ProjectState::Conflict
    } else if has_changes && !job.writes() {
        ProjectState::Stale
    } else if has_changes && options.dry_run {
        ProjectState::WouldChange
    } else if has_changes {
        ProjectState::Updated
    } else if remotes.iter().any(|source| source.latest().is_some()) {
        ProjectState::Behind
    } else {
        ProjectState::Ok
    };
    let has_findings = match job {
        Job::Status => false,
        Job::Check | Job::Diff => has_changes,
        Job::Sync | Job::Update(_) | Job::Edit(_) => has_conflicts,
    };
    Ok(Visit {
        state,
        has_findings,
        outcome,
        patch,
        standings,
    })
}

/// In a fleet, a project without the source is only synced.
pub fn update_if_present(workspace: &mut Workspace, update: Update) -> Result<String> {
    let has = |name: &str| {
        workspace.intent.sources.contains_key(name) || workspace.pins().contains_key(name)
    };
    match update.source {
        Some(name) if !has(name) => Ok(format!("has no source `{name}`")),
        None if workspace.pins().is_empty() => Ok(String::new()),
        _ => pins::update(workspace, update),
    }
}
