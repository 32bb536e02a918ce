//! What orchex knows it has written: the lock, and the ledger of the locks that interrupted runs
//! meant to write.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result};
use foldhash::HashSet;

use crate::base::decode::Text;
use crate::base::disk::{FILE_LIMIT, Reader};
use crate::base::json;
use crate::base::path::RelPath;
use crate::model::place::Found;
use crate::model::slot::Slot;
use crate::project::Project;
use crate::project::lock::{self, Lock, Record};

pub(super) const LEDGER: &str = "ledger.json";

pub struct Recorded {
    pub lock: Option<Arc<Lock>>,
    pub ledger: Vec<Lock>,
}

pub fn ledger_path(project: &Project) -> PathBuf {
    project.state(LEDGER)
}

fn load_ledger(project: &Project, reader: &Reader) -> Result<Vec<Lock>> {
    let path = ledger_path(project);
    let Some(blob) = reader.blob(&path, FILE_LIMIT)? else {
        return Ok(Vec::new());
    };
    Text::decode(&blob.bytes, path.display())
        .and_then(|text| json::parse(&text.content, path.display()))
        .context("cannot read the ledger of an interrupted run (it is safe to delete)")
}

impl Recorded {
    pub fn load(project: &Project, reader: &Reader) -> Result<Self> {
        let ledger = load_ledger(project, reader)?;
        let lock = Lock::load_whole(project, reader)?.map(Arc::new);
        Ok(Self { lock, ledger })
    }

    fn locks(&self) -> impl DoubleEndedIterator<Item = &Lock> {
        self.lock.as_deref().into_iter().chain(&self.ledger)
    }

    /// The slot's records, the oldest first.
    pub fn records(&self, slot: &Slot) -> impl DoubleEndedIterator<Item = &Record> {
        self.locks().filter_map(|lock| lock.get(slot))
    }

    pub fn committed(&self, slot: &Slot) -> Option<&Record> {
        self.lock.as_ref()?.get(slot)
    }

    pub fn slots(&self) -> BTreeSet<Slot> {
        self.slots_beyond([].into_iter())
    }

    /// Without the `known` ones.
    pub fn slots_beyond<'a>(&self, known: impl Iterator<Item = &'a Slot>) -> BTreeSet<Slot> {
        let known: HashSet<&Slot> = known.collect();
        let slots = self.locks().flat_map(Lock::slots);
        slots
            .filter(|slot| !known.contains(slot) && lock::can_own(&slot.path))
            .collect()
    }

    pub fn found(&self, file: &RelPath) -> Found {
        self.locks()
            .filter_map(|lock| lock.found.get(file))
            .flat_map(Clone::clone)
            .collect()
    }
}
