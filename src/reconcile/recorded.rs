//! What orchex knows it has written: the lock, and the ledger of locks that interrupted runs meant to write.

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::{Context, Result};

use crate::base::disk::{FILE_LIMIT, Reader};
use crate::base::edit::Found;
use crate::base::path::RelPath;
use crate::base::{json, text};
use crate::model::slot::Slot;
use crate::project::Project;
use crate::project::lock::{self, Lock, Record};

pub(super) const LEDGER: &str = "ledger.json";

pub struct Recorded {
    pub lock: Option<Lock>,
    pub ledger: Vec<Lock>,
}

pub fn ledger_path(project: &Project) -> PathBuf {
    project.state(LEDGER)
}

impl Recorded {
    pub fn load(project: &Project, reader: &Reader) -> Result<Self> {
        let path = ledger_path(project);
        let ledger = reader
            .blob(&path, FILE_LIMIT)?
            .map(|blob| json::parse(&text::decode(&blob.bytes, path.display())?, path.display()));
        let ledger = ledger
            .transpose()
            .context("cannot read the ledger of an interrupted run (it is safe to delete)")?;
        Ok(Self {
            lock: Lock::load(project, reader)?,
            ledger: ledger.unwrap_or_default(),
        })
    }

    fn locks(&self) -> impl Iterator<Item = &Lock> {
        self.lock.iter().chain(&self.ledger)
    }

    /// The oldest first.
    pub fn records(&self, slot: &Slot) -> Vec<&Record> {
        self.locks().filter_map(|lock| lock.get(slot)).collect()
    }

    pub fn committed(&self, slot: &Slot) -> Option<&Record> {
        self.lock.as_ref()?.get(slot)
    }

    pub fn slots(&self) -> BTreeSet<Slot> {
        self.locks()
            .flat_map(Lock::slots)
            .filter(|slot| lock::can_own(&slot.path))
            .collect()
    }

    pub fn found(&self, file: &RelPath) -> Found {
        self.locks()
            .filter_map(|lock| lock.found.get(file))
            .flat_map(Clone::clone)
            .collect()
    }
}
