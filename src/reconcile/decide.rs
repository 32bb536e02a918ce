//! The rules of ownership: what becomes of one slot, given its desired, recorded and actual state.

#[cfg(test)]
mod tests;

use super::edited_hooks;
use super::observe::{Actual, Seen};
use super::plan::{Bar, State};
use super::planner::Options;
use super::recorded::Recorded;
use crate::base::path::RelPath;
use crate::model::output::{Content, Output};
use crate::model::place::Place;
use crate::model::slot::Slot;
use crate::project::lock::Record;
use crate::render::Desired;

/// What happens on the disk, and what the next lock says of the slot.
pub enum Decision {
    /// The disk stays as it is, and the slot is not ours.
    Forget,
    /// The disk stays as it is, and the lock holds this record.
    Remember(Record),
    Create(Record),
    Update(State, Record),
    Delete(State),
    /// The user's version stays, and the user is told. Any earlier record stays too.
    Report(State, Option<Record>),
}

impl Decision {
    fn leave_with(record: Option<&Record>) -> Self {
        match record {
            Some(record) => Self::Remember(record.clone()),
            None => Self::Forget,
        }
    }
}

pub struct Comparison<'a> {
    pub desired: &'a Desired,
    pub recorded: &'a Recorded,
    pub actual: &'a Actual,
    pub options: &'a Options,
}

impl Comparison<'_> {
    pub fn decide(&self, slot: &Slot, seen: &Seen) -> Decision {
        let seen = match seen {
            Seen::Behind(_) if self.obstacle(slot, seen).is_some() => &Seen::Foreign,
            Seen::Behind(_) => &Seen::Absent,
            _ => seen,
        };
        if self.is_out_of_scope(slot) {
            return Decision::leave_with(self.latest_record(slot, seen));
        }
        // Without its patch an output would lose the user's change, even under `--force`.
        if self.desired.patches.rejection(slot).is_some() {
            return Decision::Report(State::Conflict, self.latest_record(slot, seen).cloned());
        }
        match self.desired.outputs.get(slot) {
            Some(output) => match self.actual.barred.get(&slot.path) {
                Some(bar) => self.when_barred(output, seen, bar),
                None => self.when_desired(output, seen),
            },
            None => self.when_unwanted(slot, seen),
        }
    }

    /// What will still stand in the slot's place after the plan's deletions.
    pub fn obstacle<'s>(&self, slot: &'s Slot, seen: &'s Seen) -> Option<&'s RelPath> {
        match seen {
            Seen::Behind(others) => others.iter().find(|other| !self.is_deleted(other)),
            Seen::Foreign => Some(&slot.path),
            _ => None,
        }
    }

    /// The package that wants the slot, or else the one that had it.
    pub fn package(&self, slot: &Slot) -> Option<String> {
        match self.desired.outputs.get(slot) {
            Some(output) => output.origin.package.clone(),
            None => self.recorded.committed(slot)?.package.clone(),
        }
    }

    fn when_desired(&self, output: &Output, seen: &Seen) -> Decision {
        let slot = &output.slot;
        let committed = self.recorded.committed(slot);
        let new = new_record(output, seen, committed);

        // A seed is written once, and is the user's from then on, even to delete.
        if matches!(output.content, Content::Seed(_)) {
            return match self.latest_record(slot, seen) {
                None if *seen == Seen::Absent => Decision::Create(Record { seed: true, ..new }),
                record => Decision::leave_with(record),
            };
        }

        let untouched = self.matching_record(slot, seen);
        let adopted = match untouched {
            Some(record) => record.adopted,
            None => committed.is_none() && self.could_be_the_users(output),
        };

        // The right content is there already, whoever put it there.
        if seen.has_hash(&new.hash) {
            let record = Record { adopted, ..new };
            return if seen.runs_otherwise() {
                Decision::Update(State::Stale, record)
            } else {
                Decision::Remember(record)
            };
        }
        if *seen == Seen::Absent || seen.is_empty() {
            return Decision::Create(new);
        }
        if untouched.is_some() {
            return Decision::Update(State::Stale, Record { adopted, ..new });
        }

        // What is there is the user's work.
        let source_is_unchanged = committed.is_some_and(|old| old.hash == new.hash);
        let state = if source_is_unchanged {
            State::Edited
        } else {
            State::Conflict
        };
        if self.is_forced(slot, seen) {
            Decision::Update(state, new)
        } else {
            Decision::Report(state, committed.cloned())
        }
    }

    /// Nothing is written, whatever the options say.
    fn when_barred(&self, output: &Output, seen: &Seen, bar: &Bar) -> Decision {
        let committed = self.recorded.committed(&output.slot);
        if matches!(output.content, Content::Seed(_)) {
            return Decision::leave_with(committed);
        }
        let new = new_record(output, seen, committed);
        if matches!(bar, Bar::InSource(_)) && seen.has_hash(&new.hash) {
            // As the user's own, it stays even once the intent has forgotten that source.
            let adopted = true;
            return Decision::Remember(Record { adopted, ..new });
        }
        Decision::Report(State::Conflict, committed.cloned())
    }

    fn when_unwanted(&self, slot: &Slot, seen: &Seen) -> Decision {
        // The record stays, so that a later run, or one in another checkout, can remove it.
        let is_text_link = matches!(self.actual.barred.get(&slot.path), Some(Bar::TextLink(_)));
        if is_text_link || self.actual.needed.contains(&slot.path) {
            return Decision::leave_with(self.latest_record(slot, seen));
        }
        if self.desired.excludes.hands_over(slot) {
            return Decision::Forget;
        }
        if let Some(record) = self.matching_record(slot, seen) {
            return self.when_unwanted_and_untouched(slot, record);
        }

        // It is gone, or it is nothing that orchex could have written.
        if !matches!(seen, Seen::Content { .. }) {
            return Decision::Forget;
        }
        // Only an interrupted run meant to write here, and this is not what it meant to write.
        let Some(old) = self.recorded.committed(slot) else {
            return Decision::Forget;
        };

        // The user has edited it.
        let is_excluded = self.desired.excludes.covers(slot, old.package.as_deref());
        if old.seed || old.adopted || is_excluded {
            Decision::Forget
        } else if seen.is_empty() {
            Decision::Delete(State::Orphaned)
        } else if self.is_forced(slot, seen) {
            Decision::Delete(State::Conflict)
        } else {
            Decision::Report(State::Conflict, Some(old.clone()))
        }
    }

    /// What orchex wrote goes, and what the user had first stays.
    fn when_unwanted_and_untouched(&self, slot: &Slot, record: &Record) -> Decision {
        let desired = self.desired;
        let package = record.package.as_ref();
        let is_installed = package.is_some_and(|name| desired.packages.contains_key(name));
        let is_disabled = package.is_some_and(|name| desired.disabled.contains(name));

        // The record stays, so that the hook is still known as the user's after `enable`.
        if record.adopted && slot.is_hook() && is_disabled {
            return Decision::Remember(record.clone());
        }

        // A file or hook that its package has dropped goes, even if the package was made from it.
        let is_dropped = is_installed && (slot.place.is_none() || slot.is_hook());
        let was_the_users = record.adopted && !is_dropped;
        let is_leaving = desired.outputs.is_empty();
        if record.seed && (was_the_users || !is_leaving) {
            Decision::Remember(record.clone())
        } else if was_the_users {
            Decision::Forget
        } else {
            Decision::Delete(State::Orphaned)
        }
    }

    /// The record, in the lock or the ledger, that the disk still equals.
    fn matching_record(&self, slot: &Slot, seen: &Seen) -> Option<&Record> {
        let mut records = self.recorded.records(slot);
        records.rfind(|record| seen.has_hash(&record.hash))
    }

    fn latest_record(&self, slot: &Slot, seen: &Seen) -> Option<&Record> {
        self.matching_record(slot, seen)
            .or(self.recorded.committed(slot))
    }

    /// A user may well have had the same permission or setting, or the files of a package that
    /// is only now arriving. A call to orchex is ours in any case.
    fn could_be_the_users(&self, output: &Output) -> bool {
        let Some(package) = &output.origin.package else {
            // What a client's format itself asks for, such as its `version`.
            return matches!(output.slot.place, Some(Place::Key(_))) && !output.slot.is_hook();
        };
        let is_setting = output.slot.place.is_some() && !output.slot.is_hook();
        self.options.arriving.contains(package) || is_setting && !self.has_lost_records(package)
    }

    /// Whether all that a package brings is there, though the lock has never heard of it. A merge
    /// that kept one side's lock leaves it so.
    fn has_lost_records(&self, package: &str) -> bool {
        let lock = self.recorded.lock.as_ref();
        let is_there = |output: &Output| {
            let seen = self.actual.slots.get(&output.slot);
            seen.is_some_and(|seen| seen.has_hash(&output.hash()))
        };
        let outputs = self.desired.outputs.values();
        lock.is_some_and(|lock| !lock.packages.contains_key(package))
            && outputs
                .filter(|output| output.origin.package.as_deref() == Some(package))
                .all(is_there)
    }

    fn is_forced(&self, slot: &Slot, seen: &Seen) -> bool {
        let is_asked = self.options.force || self.options.replace.contains(&slot.path);
        is_asked && *seen != Seen::Foreign
    }

    fn is_out_of_scope(&self, slot: &Slot) -> bool {
        let only = self.options.only.as_ref();
        only.is_some_and(|only| !only.contains(slot))
    }

    fn is_deleted(&self, path: &RelPath) -> bool {
        let slot = Slot::from(path.clone());
        if self.desired.outputs.contains_key(&slot) || self.is_out_of_scope(&slot) {
            return false;
        }
        let seen = self.actual.slots.get(&slot);
        seen.is_some_and(|seen| matches!(self.when_unwanted(&slot, seen), Decision::Delete(_)))
    }
}

/// Hashes that are known already are not worked out again.
fn new_record(output: &Output, seen: &Seen, committed: Option<&Record>) -> Record {
    let hash = match seen {
        Seen::Content {
            hash,
            is_desired: true,
            ..
        } => hash.clone(),
        _ => output.hash(),
    };
    let parts = match committed {
        Some(old) if old.hash == hash => old.parts.clone(),
        _ => edited_hooks::marks(output).unwrap_or_else(|| output.part_hashes()),
    };
    Record {
        package: output.origin.package.clone(),
        from: output.origin.main_facet(),
        parts,
        hash,
        ..Record::default()
    }
}
