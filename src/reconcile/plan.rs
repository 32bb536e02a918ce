//! Compares desired, recorded and actual. Pure: `sync`, `check`, `diff` and `--dry-run` all show this one result.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use serde::Serialize;

use super::observe::{Actual, Seen};
use super::recorded::Recorded;
use crate::base::disk::Blob;
use crate::base::path::RelPath;
use crate::model::output::{Content, Output};
use crate::model::slot::Slot;
use crate::project::lock::{Lock, Record};
use crate::reconcile::entries;
use crate::render::Desired;

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum State {
    Missing,
    Stale,
    Orphaned,
    /// Changed by hand, while its source has not changed.
    Edited,
    /// Changed on both sides, or never ours.
    Conflict,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Action {
    Create,
    Update,
    Delete,
    Keep,
}

pub struct Change {
    pub slot: Slot,
    pub state: State,
    pub action: Action,
    pub package: Option<String>,
}

#[derive(Clone)]
pub struct Write {
    pub path: RelPath,
    /// `None` deletes.
    pub blob: Option<Blob>,
    pub backup: bool,
    /// It holds the user's own text, which a rerun could not rebuild.
    pub precious: bool,
}

#[derive(Default)]
pub struct Plan {
    pub changes: Vec<Change>,
    /// In order, apart from the lock.
    pub writes: Vec<Write>,
    pub lock: Lock,
    /// For each conflict that `--force` cannot settle, what is in the way.
    pub obstacles: BTreeMap<Slot, RelPath>,
}

#[derive(Default)]
pub struct Options {
    /// Replace every hand edit, after a backup.
    pub force: bool,
    /// The same for these files alone.
    pub replace: BTreeSet<RelPath>,
    /// Leave every other slot as it is.
    pub only: Option<BTreeSet<Slot>>,
    /// Packages that this run installs: a file that already equals theirs was the user's first.
    pub arriving: BTreeSet<String>,
}

impl Plan {
    pub fn conflicts(&self) -> impl Iterator<Item = &Change> {
        self.changes
            .iter()
            .filter(|change| change.action == Action::Keep)
    }
}

pub fn plan(
    desired: &Desired,
    recorded: &Recorded,
    actual: &Actual,
    options: &Options,
) -> Result<Plan> {
    let mut plan = Plan::default();
    plan.lock.packages.clone_from(&desired.packages);
    let is_left_alone = |slot: &Slot| {
        options
            .only
            .as_ref()
            .is_some_and(|only| !only.contains(slot))
    };
    let is_deleted = |slot: Slot| {
        let seen = actual
            .slots
            .get(&slot)
            .filter(|_| !desired.outputs.contains_key(&slot) && !is_left_alone(&slot));
        let step = seen.and_then(|seen| when_unwanted(&slot, seen, desired, recorded, options).1);
        matches!(step, Some((_, Action::Delete)))
    };
    for (slot, seen) in &actual.slots {
        let output = desired.outputs.get(slot);
        let (seen, obstacle) = match seen {
            Seen::Behind(others) => match others
                .iter()
                .find(|&other| !is_deleted(other.clone().into()))
            {
                None => (&Seen::Absent, None),
                staying => (&Seen::Foreign, staying),
            },
            Seen::Foreign => (seen, Some(&slot.path)),
            _ => (seen, None),
        };
        plan.obstacles
            .extend(obstacle.map(|obstacle| (slot.clone(), obstacle.clone())));
        let (record, step) = if is_left_alone(slot) {
            (
                recorded
                    .records(slot)
                    .into_iter()
                    .rfind(|record| holds(seen, record))
                    .or(recorded.committed(slot))
                    .cloned(),
                None,
            )
        } else if let Some(output) = output {
            when_desired(output, seen, recorded, options)
        } else {
            when_unwanted(slot, seen, desired, recorded, options)
        };
        if let Some((state, action)) = step {
            let package = output
                .map(|output| &output.origin.package)
                .or(recorded.committed(slot).map(|old| &old.package));
            plan.changes.push(Change {
                slot: slot.clone(),
                state,
                action,
                package: package.cloned().unwrap_or_default(),
            });
        }
        if let Some(record) = record {
            plan.lock.insert(slot.clone(), record);
        }
    }
    write_files(&mut plan, desired);
    write_documents(&mut plan, desired, recorded, actual)?;
    Ok(plan)
}

/// The slot's next record, and what must happen to it.
type Decision = (Option<Record>, Option<(State, Action)>);

fn holds(seen: &Seen, record: &Record) -> bool {
    matches!(seen, Seen::Content { hash, .. } if *hash == record.hash)
}

fn when_desired(output: &Output, seen: &Seen, recorded: &Recorded, options: &Options) -> Decision {
    let slot = &output.slot;
    let committed = recorded.committed(slot);
    let ours = recorded
        .records(slot)
        .into_iter()
        .rfind(|record| holds(seen, record));
    let hash = if let Seen::Content {
        hash,
        is_desired: true,
        ..
    } = seen
    {
        hash.clone()
    } else {
        output.hash()
    };
    let new = Record {
        package: output.origin.package.clone(),
        from: output.origin.main_facet(),
        parts: committed
            .filter(|old| old.hash == hash)
            .map_or_else(|| output.part_hashes(), |old| old.parts.clone()),
        hash,
        ..Record::default()
    };
    if let Content::Seed(_) = output.content {
        return match (ours.or(committed), seen) {
            (None, Seen::Absent) => (
                Some(Record { seed: true, ..new }),
                Some((State::Missing, Action::Create)),
            ),
            (record, _) => (record.cloned(), None),
        };
    }
    let was_theirs = is_rule(slot, output)
        || new
            .package
            .as_ref()
            .is_some_and(|package| options.arriving.contains(package));
    let adopted = ours.map_or(was_theirs && committed.is_none(), |record| record.adopted);
    match seen {
        Seen::Content { runs_otherwise, .. } if holds(seen, &new) => (
            Some(Record { adopted, ..new }),
            runs_otherwise.then_some((State::Stale, Action::Update)),
        ),
        Seen::Absent | Seen::Content { empty: true, .. } => {
            (Some(new), Some((State::Missing, Action::Create)))
        }
        _ if ours.is_some() => (
            Some(Record { adopted, ..new }),
            Some((State::Stale, Action::Update)),
        ),
        _ => {
            let state = if committed.is_some_and(|old| old.hash == new.hash) {
                State::Edited
            } else {
                State::Conflict
            };
            if is_forced(slot, seen, options) {
                return (Some(new), Some((state, Action::Update)));
            }
            (committed.cloned(), Some((state, Action::Keep)))
        }
    }
}

/// A permission or setting, which a user may well have had too. A call to orchex is ours in any case.
fn is_rule(slot: &Slot, output: &Output) -> bool {
    slot.place.is_some() && output.origin.package.is_some() && !slot.is_hook()
}

fn when_unwanted(
    slot: &Slot,
    seen: &Seen,
    desired: &Desired,
    recorded: &Recorded,
    options: &Options,
) -> Decision {
    if let Some(record) = recorded
        .records(slot)
        .into_iter()
        .rfind(|record| holds(seen, record))
    {
        // A hook that the user had first outlasts `disable`, and so does the record of that.
        if record.adopted
            && slot.is_hook()
            && record
                .package
                .as_ref()
                .is_some_and(|package| desired.disabled.contains(package))
        {
            return (Some(record.clone()), None);
        }
        // A file or hook that its package has dropped goes, even if the package was made from it.
        let is_dropped = record
            .package
            .as_ref()
            .is_some_and(|package| desired.packages.contains_key(package))
            && (slot.place.is_none() || slot.is_hook());
        let stays = (record.adopted && !is_dropped) || (record.seed && !desired.outputs.is_empty());
        return (
            Some(record.clone()).filter(|record| stays && record.seed),
            (!stays).then_some((State::Orphaned, Action::Delete)),
        );
    }
    match (seen, recorded.committed(slot)) {
        (Seen::Absent | Seen::Linked | Seen::Foreign | Seen::Behind(_), _) | (_, None) => {
            (None, None)
        }
        (_, Some(old))
            if old.seed || old.adopted || desired.excludes.covers(slot, old.package.as_deref()) =>
        {
            (None, None)
        }
        (Seen::Content { empty: true, .. }, _) => (None, Some((State::Orphaned, Action::Delete))),
        _ if is_forced(slot, seen, options) => (None, Some((State::Conflict, Action::Delete))),
        (_, old) => (old.cloned(), Some((State::Conflict, Action::Keep))),
    }
}

fn is_forced(slot: &Slot, seen: &Seen, options: &Options) -> bool {
    (options.force || options.replace.contains(&slot.path)) && *seen != Seen::Foreign
}

fn overwrites_edit(change: &Change) -> bool {
    matches!(change.state, State::Edited | State::Conflict)
}

fn write_files(plan: &mut Plan, desired: &Desired) {
    for change in plan
        .changes
        .iter()
        .filter(|change| change.slot.place.is_none() && change.action != Action::Keep)
    {
        let blob = desired
            .outputs
            .get(&change.slot)
            .and_then(Output::blob)
            .cloned();
        plan.writes.push(Write {
            path: change.slot.path.clone(),
            blob,
            backup: overwrites_edit(change),
            precious: false,
        });
    }
    // Deletes first: a new file may take the place of an old folder.
    plan.writes.sort_by_key(|write| write.blob.is_some());
}

fn write_documents(
    plan: &mut Plan,
    desired: &Desired,
    recorded: &Recorded,
    actual: &Actual,
) -> Result<()> {
    let mut by_file: BTreeMap<&RelPath, Vec<&Change>> = plan
        .lock
        .entries
        .keys()
        .map(|path| (path, Vec::new()))
        .collect();
    for change in plan
        .changes
        .iter()
        .filter(|change| change.slot.place.is_some() && change.action != Action::Keep)
    {
        by_file.entry(&change.slot.path).or_default().push(change);
    }
    for (path, mut changes) in by_file {
        // Additions first, in their rendered order, so that a container is not removed and then made anew.
        changes.sort_by_cached_key(|change| {
            desired
                .order
                .iter()
                .position(|slot| *slot == change.slot)
                .unwrap_or(usize::MAX)
        });
        let (mut text, mut found) = (actual.documents.get(path).cloned(), recorded.found(path));
        for change in &changes {
            let value =
                desired
                    .outputs
                    .get(&change.slot)
                    .and_then(|output| match &output.content {
                        Content::Entry(value) => Some(value),
                        _ => None,
                    });
            if let Some(place) = &change.slot.place {
                text = entries::set(path, text.as_deref(), place, value, &mut found)?;
            }
        }
        if !changes.is_empty() {
            let backup = changes.iter().any(|change| overwrites_edit(change));
            let precious = actual.documents.contains_key(path);
            plan.writes.push(Write {
                path: path.clone(),
                blob: text.map(Blob::from),
                backup,
                precious,
            });
        }
        if !found.is_empty() && plan.lock.entries.contains_key(path) {
            plan.lock.found.insert(path.clone(), found);
        }
    }
    Ok(())
}
