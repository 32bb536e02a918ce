//! All that a run will do, as data. `sync`, `check`, `diff` and `--dry-run` show this one result.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use strum::AsRefStr;

use crate::base::disk::{Blob, FileData};
use crate::base::path::RelPath;
use crate::model::slot::Slot;
use crate::project::INTENT;
use crate::project::lock::Lock;

#[derive(Default)]
pub struct Plan {
    pub changes: Vec<Change>,
    /// In the order in which they are carried out.
    pub writes: Vec<FileWrite>,
    /// How many of them, from the first, are the user's own files that outputs are built from.
    pub(super) drafts: usize,
    /// The lock as it will be afterwards.
    pub lock: Lock,
    /// For each conflict that `--force` cannot settle, what is in the way.
    pub obstacles: BTreeMap<Slot, RelPath>,
    /// The outputs that no run may write, with `--force` or without.
    pub barred: BTreeMap<RelPath, Bar>,
    /// A plan without one settles no output, and so must leave the ledger as it is.
    pub(super) recovery: Option<Recovery>,
    /// Whether caches, sessions and logs go once the writes are done.
    pub(super) removes_state: bool,
}

/// Why a path is not written to.
#[derive(Clone)]
pub enum Bar {
    /// It leads into this source, as messages name it.
    InSource(String),
    /// This file, at the path or above it, is a link that git checked out as text.
    TextLink(RelPath),
}

/// What a plan takes over from runs that were interrupted.
pub(super) struct Recovery {
    /// Their locks, which stay in the ledger until this run is complete.
    pub locks: Vec<Lock>,
    /// The files that they may have been writing.
    pub paths: BTreeSet<RelPath>,
}

impl Plan {
    /// A plan that writes these files, and leaves the lock and the ledger alone.
    pub fn of_files(writes: Vec<FileWrite>) -> Self {
        Self {
            writes,
            ..Self::default()
        }
    }

    /// Leaves only what was carried out before write number `step`.
    pub fn stop_before(&mut self, step: usize) {
        self.writes.truncate(step);
        let written: BTreeSet<&RelPath> = self.writes.iter().map(|write| &write.path).collect();
        self.changes
            .retain(|change| change.action != Action::Keep && written.contains(&change.slot.path));
    }

    /// The changes that are reported, and left to the user.
    pub fn conflicts(&self) -> impl Iterator<Item = &Change> {
        self.changes
            .iter()
            .filter(|change| change.action == Action::Keep)
    }

    /// The changes that the plan makes.
    pub fn carried_out(&self) -> impl Iterator<Item = &Change> {
        self.changes
            .iter()
            .filter(|change| change.action != Action::Keep)
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Change {
    pub slot: Slot,
    pub state: State,
    pub action: Action,
    pub package: Option<String>,
}

impl Change {
    /// Whether it reports a source that the intent and the lock's pin describe differently.
    pub fn is_edited_source(&self) -> bool {
        self.action == Action::Keep && &*self.slot.path == INTENT
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, AsRefStr)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum State {
    Missing,
    Stale,
    Orphaned,
    /// Changed by hand, while its source has not changed.
    Edited,
    /// Changed on both sides, or never ours.
    Conflict,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Action {
    Create,
    Update,
    Delete,
    Keep,
}

#[derive(Clone)]
pub struct FileWrite {
    pub path: RelPath,
    /// `None` deletes.
    pub data: Option<FileData>,
    pub backup: bool,
    /// A rerun could not rebuild such a file, so it is flushed to the disk. It stays executable.
    pub holds_user_text: bool,
}

impl FileWrite {
    pub fn deletion(path: RelPath, backup: bool) -> Self {
        Self {
            path,
            data: None,
            backup,
            holds_user_text: false,
        }
    }

    /// A file that belongs to the user, and that no source stands behind.
    pub fn of_user_text(path: RelPath, blob: Blob, backup: bool) -> Self {
        Self {
            path,
            data: Some(blob.into()),
            backup,
            holds_user_text: true,
        }
    }
}
