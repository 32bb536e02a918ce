//! Makes the whole plan: the outputs, the command's own files, the intent and the lock.
//! It touches no disk: all that it knows of that comes from `observe`.

#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;

use super::decide::{Comparison, Decision};
use super::observe::Actual;
use super::plan::{Action, Change, FileWrite, Plan, Recovery, State};
use super::recorded::Recorded;
use super::{version, writes};
use crate::base::disk::Blob;
use crate::base::parallel;
use crate::base::path::RelPath;
use crate::model::place::Place;
use crate::model::slot::Slot;
use crate::project::intent::Intent;
use crate::project::{INTENT, LOCK};
use crate::render::Desired;
use crate::source;

/// Where a run takes the project.
#[derive(Default, PartialEq)]
pub enum Goal {
    /// To what the intent asks for.
    #[default]
    Converge,
    /// The same, where all is known to be settled but the outputs that are given as desired.
    ConvergeInPart,
    /// Back to what it was before orchex came.
    Leave,
    /// To what the intent asks for, from the Python tool, whose remaining files go.
    Upgrade { leftovers: Vec<RelPath> },
}

/// How far a plan may go with each slot.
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

/// What a command asks of the planner.
pub struct Request<'a> {
    pub goal: &'a Goal,
    pub options: &'a Options,
    pub desired: &'a Desired,
    /// The intent, as the command has edited it.
    pub intent: &'a Intent,
    /// The text from which the intent was loaded.
    pub intent_text: Option<&'a str>,
    /// The user's own files that the command writes along with the outputs.
    pub drafts: &'a [FileWrite],
}

impl Request<'_> {
    /// The files, other than outputs, that the plan may write or delete.
    pub(super) fn other_files(&self) -> Vec<RelPath> {
        let mut paths = vec![RelPath::known(INTENT), RelPath::known(LOCK)];
        paths.extend(self.drafts.iter().map(|draft| draft.path.clone()));
        if let Goal::Upgrade { leftovers } = self.goal {
            paths.extend(leftovers.iter().cloned());
        }
        paths
    }
}

pub fn plan(request: &Request, recorded: &Recorded, actual: &Actual) -> Result<Plan> {
    let desired = request.desired;
    let mut plan = Plan::default();
    if *request.goal == Goal::ConvergeInPart {
        plan.lock = recorded.lock.as_deref().cloned().unwrap_or_default();
    } else {
        plan.lock.packages.clone_from(&desired.packages);
        plan.lock.sources.clone_from(&desired.pins);
        plan.lock.agreed = agreed_code(desired);
    }

    compare_slots(&mut plan, request, recorded, actual);
    plan.barred.clone_from(&actual.barred);
    writes::add(&mut plan, desired, recorded, actual)?;
    plan.lock.builtin = version::stamp(desired, recorded.lock.as_deref(), &plan.lock)?;
    report_edited_sources(&mut plan, request);

    add_other_files(&mut plan, request, recorded, actual)?;
    plan.recovery = Some(recovery(recorded));
    plan.removes_state = *request.goal == Goal::Leave;
    Ok(plan)
}

fn compare_slots(plan: &mut Plan, request: &Request, recorded: &Recorded, actual: &Actual) {
    let comparison = Comparison {
        desired: request.desired,
        recorded,
        actual,
        options: request.options,
    };
    let slots: Vec<_> = actual.slots.iter().collect();
    let decide = |&(slot, seen): &(_, _)| comparison.decide(slot, seen);
    let decisions = parallel::map(&slots, parallel::LOOKUPS, decide);
    for ((slot, seen), decision) in slots.into_iter().zip(decisions) {
        if let Some(obstacle) = comparison.obstacle(slot, seen) {
            plan.obstacles.insert(slot.clone(), obstacle.clone());
        }

        let change = |state, action| Change {
            slot: slot.clone(),
            state,
            action,
            package: comparison.package(slot),
        };
        let (record, change) = match decision {
            Decision::Forget => (None, None),
            Decision::Remember(record) => (Some(record), None),
            Decision::Create(record) => {
                (Some(record), Some(change(State::Missing, Action::Create)))
            }
            Decision::Update(state, record) => (Some(record), Some(change(state, Action::Update))),
            Decision::Delete(state) => (None, Some(change(state, Action::Delete))),
            Decision::Report(state, record) => (record, Some(change(state, Action::Keep))),
        };
        if let Some(change) = change {
            plan.changes.push(change);
        }
        if let Some(record) = record {
            plan.lock.insert(slot.clone(), record);
        }
    }
}

/// A plan is applied only once the user has agreed, so its lock can say that already.
fn agreed_code(desired: &Desired) -> BTreeMap<String, BTreeMap<String, String>> {
    let mut agreed = BTreeMap::new();
    for (source, pieces) in &desired.code {
        let hashes = pieces
            .iter()
            .map(|(label, code)| (label.clone(), code.hash.clone()));
        agreed.insert(source.clone(), hashes.collect());
    }
    agreed
}

/// A run that may not move pins keeps the old pin of a source that was edited in the intent.
fn report_edited_sources(plan: &mut Plan, request: &Request) {
    for (name, pin) in &request.desired.pins {
        // A source that a package brings is not in the intent.
        let spec = request.intent.sources.get(name);
        if spec.is_some_and(|spec| !source::is_pin_of(pin, spec)) {
            plan.changes.push(Change {
                slot: Slot {
                    path: RelPath::known(INTENT),
                    place: Some(Place::key(&["sources", name])),
                },
                state: State::Conflict,
                action: Action::Keep,
                package: None,
            });
        }
    }
}

/// Puts the drafts and the intent before the outputs, and the lock after them.
fn add_other_files(
    plan: &mut Plan,
    request: &Request,
    recorded: &Recorded,
    actual: &Actual,
) -> Result<()> {
    let mut before = request.drafts.to_vec();
    let mut after = Vec::new();
    match request.goal {
        Goal::Converge => {
            if let Some(intent) = intent_write(request)? {
                before.push(intent);
            }
        }
        Goal::ConvergeInPart => {}
        Goal::Upgrade { leftovers } => {
            after.extend(
                leftovers
                    .iter()
                    .map(|path| FileWrite::deletion(path.clone(), true)),
            );
            // The intent goes late, so that an interrupted upgrade is still known for one.
            if let Some(intent) = intent_write(request)? {
                after.push(intent);
            }
        }
        Goal::Leave => {
            for path in [LOCK, INTENT].map(RelPath::known) {
                if actual.other_files.contains(&path) {
                    after.push(FileWrite::deletion(path, false));
                }
            }
        }
    }
    if *request.goal != Goal::Leave && recorded.lock.as_deref() != Some(&plan.lock) {
        after.push(text_write(LOCK, plan.lock.to_text()?));
    }

    for write in before.iter().chain(&after) {
        plan.changes.push(change_of(write, actual));
    }
    plan.drafts = request.drafts.len();
    plan.writes.splice(0..0, before);
    plan.writes.append(&mut after);
    Ok(())
}

fn intent_write(request: &Request) -> Result<Option<FileWrite>> {
    let uses_newest = request.desired.needs_newest_format;
    let intent = Intent {
        renames: request.desired.renames.clone(),
        ..request.intent.clone()
    };
    let edited = intent.save_over(request.intent_text, uses_newest)?;
    if request.intent_text == Some(&edited) {
        return Ok(None);
    }
    Ok(Some(text_write(INTENT, edited)))
}

fn text_write(path: &'static str, content: impl Into<Blob>) -> FileWrite {
    FileWrite::of_user_text(RelPath::known(path), content.into(), false)
}

fn change_of(write: &FileWrite, actual: &Actual) -> Change {
    let (state, action) = if write.data.is_none() {
        (State::Orphaned, Action::Delete)
    } else if actual.other_files.contains(&write.path) {
        (State::Stale, Action::Update)
    } else {
        (State::Missing, Action::Create)
    };
    Change {
        slot: write.path.clone().into(),
        state,
        action,
        package: None,
    }
}

fn recovery(recorded: &Recorded) -> Recovery {
    let mut paths = BTreeSet::new();
    if !recorded.ledger.is_empty() {
        paths.extend(recorded.slots().into_iter().map(|slot| slot.path));
        paths.insert(RelPath::known(INTENT));
    }
    Recovery {
        locks: recorded.ledger.clone(),
        paths,
    }
}
