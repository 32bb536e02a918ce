//! Saves the stat cache for the state in which a run has left a project.
//!
//! A cache that cannot be saved costs only time, so nothing here is an error.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::disk::{self, FileData, Reader, Stamps};
use crate::ops::remedy::Remedy;
use crate::ops::transaction::{self, Outcome};
use crate::ops::workspace::Workspace;
use crate::project::{LOCK, Project};
use crate::reconcile::plan::Change;
use crate::reconcile::stat_cache::{self, BUILDS, Cache, Clock};
use crate::source::Access;

/// What every sync has to say for as long as nothing changes.
#[derive(Default, Serialize, Deserialize)]
pub struct Standing {
    /// Only their sentences, which is enough to print them.
    pub warnings: Vec<String>,
    pub conflicts: Vec<(Change, Remedy)>,
}

impl Standing {
    pub fn of(cache: &Cache) -> Option<Self> {
        serde_json::from_str(&cache.note).ok()
    }

    /// `None` if the next sync may find other conflicts, though no stamp has changed.
    fn after(outcome: &Outcome) -> Option<Self> {
        let mut conflicts = Vec::new();
        for conflict in outcome.plan.conflicts() {
            let remedy = outcome
                .remedies
                .get(&conflict.slot)
                .filter(|it| it.lasts())?;
            conflicts.push((conflict.clone(), remedy.clone()));
        }
        let warnings = outcome.lasting_warnings.clone();
        Some(Self {
            warnings,
            conflicts,
        })
    }

    pub fn add_to(self, outcome: &mut Outcome) {
        let sentences = self.warnings.iter();
        let warnings = sentences.map(|it| Diagnostic::new(Code::Other, it));
        outcome.warnings.splice(0..0, warnings);
        outcome.lasting_warnings = self.warnings;
        for (conflict, remedy) in self.conflicts {
            outcome.remedies.insert(conflict.slot.clone(), remedy);
            outcome.plan.changes.push(conflict);
        }
        // The order of a whole run.
        let changes = &mut outcome.plan.changes;
        changes.sort_by_cached_key(|it| (*it.slot.path == *LOCK, it.slot.clone()));
    }
}

/// After a sync that began to read at `clock`. A partial one has not looked at all paths, and has
/// the stamps of those that were `unchanged`.
pub(super) fn remember(workspace: &Workspace, outcome: &Outcome, clock: Clock, unchanged: Stamps) {
    if has_changed_its_inputs(workspace, outcome) {
        remember_anew(&workspace.project);
    } else {
        save(workspace, outcome, clock, unchanged);
    }
}

/// Then only a second plan can show that nothing is left to do, and what is to be said from now on.
fn has_changed_its_inputs(workspace: &Workspace, outcome: &Outcome) -> bool {
    let (plan, recorded) = (&outcome.plan, &workspace.recorded);
    let mut written = plan.writes.iter().filter(|write| *write.path != *LOCK);
    let old = recorded.lock.as_ref();
    !recorded.ledger.is_empty()
        || old.is_none_or(|it| it.packages != plan.lock.packages || it.sources != plan.lock.sources)
        || written.any(|write| {
            workspace
                .reader
                .is_input(&workspace.project.path(&write.path))
        })
}

/// Plans a sync from the start, and saves the cache if that has nothing to write.
pub fn remember_anew(project: &Project) -> Option<()> {
    let clock = Clock::note(project)?;
    let workspace = Workspace::open_for_run(project, Access::Pinned, false).ok()?;
    let desired = transaction::reviewed(&workspace).ok()?;
    let outcome = Outcome::planned(&workspace, desired).ok()?;
    let is_complete = outcome.desired.variables.missing.is_empty();
    if !is_complete || outcome.plan.carried_out().next().is_some() {
        return None;
    }
    save(&workspace, &outcome, clock, Stamps::new())
}

fn save(
    workspace: &Workspace,
    outcome: &Outcome,
    clock: Clock,
    mut unchanged: Stamps,
) -> Option<()> {
    let project = &workspace.project;
    let note = serde_json::to_string(&Standing::after(outcome)?).ok()?;
    let mut stamps = clock.trusted_stamps(&workspace.reader)?;
    if workspace.is_partial() {
        // Where both have a stamp, the earlier one holds: the rest was built from that.
        stamps.append(&mut unchanged);
    }

    let writes = outcome.plan.writes.iter();
    let mut written: Vec<_> = writes
        .map(|write| (project.path(&write.path), write.data.clone()))
        .collect();
    if !workspace.is_partial() && !outcome.desired.builds.is_empty() {
        written.push(write_builds(project, outcome)?);
    }
    stamps.extend(read_back(project, &written)?);
    stat_cache::save(project, &stamps, &note).ok()
}

/// A line for each, so that a later run can pick its few without parsing the rest.
fn write_builds(project: &Project, outcome: &Outcome) -> Option<(PathBuf, Option<FileData>)> {
    let mut lines = Vec::new();
    for build in &outcome.desired.builds {
        serde_json::to_writer(&mut lines, build).ok()?;
        lines.push(b'\n');
    }
    let (file, data) = (project.state(BUILDS), lines.into());
    disk::write(&file, &data, false).ok()?;
    Some((file, Some(data)))
}

/// The stamps of what the run itself has written or deleted, if all is still as it was left.
fn read_back(project: &Project, written: &[(PathBuf, Option<FileData>)]) -> Option<Stamps> {
    let clock = Clock::note(project)?;
    let reader = Reader::stamping();
    for (file, data) in written {
        if reader.data(file).ok()? != *data {
            return None;
        }
    }
    if let Some(record) = project.sync_record() {
        reader.stat(&record).ok()?;
    }
    clock.trusted_stamps(&reader)
}
