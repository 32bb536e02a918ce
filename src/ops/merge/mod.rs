//! Settles a git merge, as data for the one plan.
//!
//! The intent, the lock and the shared files are merged in memory, and the run reads those texts in
//! place of the disk's. The locks of both sides join the ledger, so whatever either side wrote is
//! still known as orchex's, and the plan replaces or removes it as usual.
//!
//! A file that equals one side has lost the other side's changes, and gets them back. But a file
//! looks the same after the user has uninstalled what the other side brought. So each run notes the
//! lock that it leaves, and while the lock is one of those, only files with markers are merged.

mod contested;
mod git;
mod lines;
mod locks;
mod reflog;
mod shared;
mod values;

use std::collections::BTreeMap;

use anyhow::Result;
use serde_json::Value;

use crate::base::decode::Text;
use crate::base::disk::{FILE_LIMIT, Reader};
use crate::base::path::RelPath;
use crate::base::{edit, json, text};
use crate::model::place::Place;
use crate::model::slot::Slot;
use crate::project::intent::{Intent, NEWEST_FORMAT};
use crate::project::lock::{Lock, Pin, Record};
use crate::project::{INTENT, LOCK, Project};
use crate::reconcile::plan::{Action, Change, FileWrite, Plan, State};
use crate::source;
use contested::{Contested, Progress};
use git::{Blobs, Merge};

/// What a merge adds to a run. It is empty where there is none.
#[derive(Default)]
pub struct Settlement {
    merge: Option<Merge>,
    /// The merged files, where they differ from the disk.
    files: BTreeMap<RelPath, Vec<u8>>,
    /// Records of what the sides wrote, and of what git made of that.
    pub known: Vec<Lock>,
}

impl Settlement {
    /// From here on, `reader` gives the merged files.
    pub fn read(project: &Project, reader: &Reader) -> Result<Self> {
        let Some(merge) = Merge::find(&project.root) else {
            return Ok(Self::default());
        };
        let mut settlement = Self::default();
        let is_settled = merge.is_noted(&lock_hash(project));
        if !(is_settled && merge.is_committed()) && project.path(INTENT).exists() {
            let mut settler = Settler {
                project,
                reader,
                contested: merge.contested(),
                merge: &merge,
                is_settled,
                settlement,
            };
            settler.run()?;
            settlement = settler.settlement;
        }
        settlement.merge = Some(merge);
        Ok(settlement)
    }

    /// Adds the merged files that the plan has no reason of its own to write. The lock stays last.
    pub fn add_to(&self, plan: &mut Plan) {
        for (path, bytes) in &self.files {
            if plan.writes.iter().any(|write| write.path == *path) {
                continue;
            }
            let lock = plan.writes.iter().position(|write| &*write.path == LOCK);
            let write = FileWrite::of_user_text(path.clone(), bytes.clone().into(), false);
            plan.writes.insert(lock.unwrap_or(plan.writes.len()), write);
            plan.changes.push(Change {
                slot: path.clone().into(),
                state: State::Stale,
                action: Action::Update,
                package: None,
            });
        }
    }

    /// Call this once the plan is carried out.
    pub fn note_done(&self, project: &Project) -> Result<()> {
        match &self.merge {
            Some(merge) => merge.note(&lock_hash(project)),
            None => Ok(()),
        }
    }
}

fn lock_hash(project: &Project) -> String {
    let lock = Reader::default().blob(&project.path(LOCK), FILE_LIMIT);
    let hash = lock.ok().flatten().map(|lock| text::hash(&lock.bytes));
    hash.unwrap_or_default()
}

struct Settler<'a> {
    project: &'a Project,
    reader: &'a Reader,
    merge: &'a Merge,
    contested: BTreeMap<String, Blobs>,
    /// Whether an earlier run has settled this merge.
    is_settled: bool,
    settlement: Settlement,
}

impl Settler<'_> {
    fn run(&mut self) -> Result<()> {
        if self.contested.is_empty() {
            return Ok(());
        }
        let intent = self.open(&RelPath::known(INTENT))?;
        if let Some(intent) = &intent {
            self.settle_intent(intent)?;
        }
        let mut locks = match self.open(&RelPath::known(LOCK))? {
            Some(lock) => self.settle_lock(&lock, intent.as_ref())?,
            None => Vec::new(),
        };
        // The base's records are only there to tell our entries from the user's.
        let sides = locks.iter().skip(1).map(|side| self.still_known(side));
        self.settlement.known = sides.collect();
        locks.extend(Lock::load_whole(self.project, self.reader)?);

        let paths: Vec<RelPath> = self
            .contested
            .keys()
            .flat_map(|it| RelPath::new(it))
            .collect();
        for path in paths {
            if locks.iter().any(|lock| lock.entries.contains_key(&path)) {
                self.settle_shared(&path, &locks)?;
            } else if locks.iter().any(|lock| lock.files.contains_key(&path)) {
                self.recognize_generated(&path, &locks)?;
            }
        }
        Ok(())
    }

    /// `None` unless the file is there, and both sides changed it.
    fn open(&self, path: &RelPath) -> Result<Option<Contested>> {
        let Some(blobs) = self.contested.get(&**path) else {
            return Ok(None);
        };
        // What is wrong with a file that cannot be read as text is for the plan to say.
        let blob = self.reader.blob(&self.project.path(path), FILE_LIMIT);
        let Some(Ok(saved)) = blob.ok().flatten().map(|it| Text::decode(&it.bytes, path)) else {
            return Ok(None);
        };
        let mut file = Contested::new(path.clone(), saved, self.merge.texts(blobs)?);
        let is_later_edit = || {
            self.merge.is_committed() && self.merge.committed_text(path).as_ref() != Some(&file.now)
        };
        if file.progress == Progress::Taken && (self.is_settled || is_later_edit()) {
            file.progress = Progress::Merged;
        }
        Ok(Some(file))
    }

    fn replace(&mut self, file: &Contested, merged: &str) {
        if merged != file.now {
            let bytes = file.encode(merged);
            let path = self.project.path(&file.path);
            self.reader.substitute(path, bytes.clone());
            self.settlement.files.insert(file.path.clone(), bytes);
        }
    }

    fn settle_intent(&mut self, file: &Contested) -> Result<()> {
        if file.progress == Progress::Merged {
            return Ok(());
        }
        let texts = file.to_merge(|text| edit::json::read(INTENT, text).is_ok())?;
        for text in &texts {
            json::check_format(text, INTENT, NEWEST_FORMAT)?;
        }
        let [base, ours, theirs] = texts.each_ref().map(|text| edit::json::read(INTENT, text));
        let versions = [base.unwrap_or_default(), ours?, theirs?];
        let merged = values::merge(&versions, |keys| matches!(keys, ["sources", _]));
        if let Some(keys) = shared::name_keys(&merged.clashes) {
            self.reader.warn(file.clash(&keys)?);
        }
        let text = values::rewrite(INTENT, &texts[1], &versions[1], &merged.value)?;
        self.replace(file, &text);
        Ok(())
    }

    /// Returns the locks of the base and of both sides.
    fn settle_lock(&mut self, file: &Contested, intent: Option<&Contested>) -> Result<Vec<Lock>> {
        let parse = |text: &str| match text {
            "" => Ok(Lock::default()),
            _ => Lock::parse(text),
        };
        let [base, ours, theirs] = file.in_git().map(parse);
        let (base, ours, theirs) = match (ours, theirs) {
            (Ok(ours), Ok(theirs)) => (base.unwrap_or_default(), ours, theirs),
            (Err(error), _) | (_, Err(error)) if matches!(file.progress, Progress::Marked(_)) => {
                return Err(error.context("cannot merge the lock"));
            }
            _ => return Ok(Vec::new()),
        };
        if file.progress == Progress::Merged {
            return Ok(vec![base, ours, theirs]);
        }

        let mut merged = locks::merge([&base, &ours, &theirs]);
        // The project's own sources come first, and those that they bring go the same way.
        let mut clashing = locks::clashing_pins([&base, &ours, &theirs]);
        clashing.sort_by_key(|name| !ours.sources[*name].brought_by.is_empty());
        let mut followed = None;
        for name in clashing {
            let pins = [&ours, &theirs].map(|side| &side.sources[name]);
            if intent.is_some_and(|intent| clashes_over_source(intent, name)) {
                // The user has chosen in the intent, and the pin follows.
                let chosen = Intent::load(self.project, self.reader)?;
                let spec = chosen.as_ref().and_then(|(it, _)| it.sources.get(name));
                let is_theirs = spec.is_some_and(|spec| source::is_pin_of(pins[1], spec));
                let side = if is_theirs { &theirs } else { &ours };
                locks::take_pin(&mut merged, side, name);
                followed = Some(side);
            } else if let Some(side) = followed.filter(|_| !pins[0].brought_by.is_empty()) {
                locks::take_pin(&mut merged, side, name);
            } else {
                let [one, other] = pins.map(Pin::describe);
                let what = format!("the pin of `{name}`, to {one} and to {other}");
                self.reader.warn(file.clash(&what)?);
            }
        }
        self.replace(file, &merged.to_text()?);
        Ok(vec![base, ours, theirs])
    }

    /// Once the merge is settled, an entry or a seed that turns up again is the user's own.
    fn still_known(&self, side: &Lock) -> Lock {
        if !self.is_settled {
            return side.clone();
        }
        let mut known = Lock::default();
        known.files.clone_from(&side.files);
        known
            .files
            .retain(|_, record| !record.seed && !record.adopted);
        known
    }

    fn settle_shared(&mut self, path: &RelPath, locks: &[Lock]) -> Result<()> {
        let Some(file) = self.open(path)? else {
            return Ok(());
        };
        let recorded: Vec<&Lock> = locks.iter().collect();
        let slot = Slot {
            path: path.clone(),
            place: Some(Place::Block),
        };
        for hash in shared::untouched_blocks(&file, &recorded).unwrap_or_default() {
            self.recognize(&slot, hash, locks);
        }
        if file.progress == Progress::Merged {
            return Ok(());
        }

        let recorded: Vec<&Lock> = locks.iter().chain(&self.settlement.known).collect();
        let merged = shared::merge(&file, &recorded)?;
        if let Some(what) = &merged.clash {
            self.reader.warn(file.clash(what)?);
        }
        self.replace(&file, &merged.text);
        Ok(())
    }

    /// What git made of two untouched versions holds no hand edit, so the plan may replace it.
    fn recognize_generated(&mut self, path: &RelPath, locks: &[Lock]) -> Result<()> {
        let Some(file) = self.open(path)? else {
            return Ok(());
        };
        let is_untouched = |side: &String| {
            let hash = text::hash(side.as_bytes());
            let mut records = locks.iter().filter_map(|lock| lock.files.get(path));
            side.is_empty() || records.any(|record| record.hash == hash && !record.seed)
        };
        if file.versions[1..].iter().all(is_untouched) && file.is_gits_work() {
            self.recognize(&path.clone().into(), text::hash(file.now.as_bytes()), locks);
        }
        Ok(())
    }

    /// Has content with this hash count as what orchex wrote into the slot.
    fn recognize(&mut self, slot: &Slot, hash: String, locks: &[Lock]) {
        if let Some(record) = locks.iter().rev().find_map(|lock| lock.get(slot)) {
            let mut lock = Lock::default();
            let record = Record {
                hash,
                ..record.clone()
            };
            lock.insert(slot.clone(), record);
            self.settlement.known.push(lock);
        }
    }
}

/// Whether the two sides ask for this source in different ways, neither of them the base's.
fn clashes_over_source(intent: &Contested, name: &str) -> bool {
    let spec = |text| {
        let intent: Value = serde_json::from_str(text).ok()?;
        json::at(&intent, &["sources", name]).cloned()
    };
    values::changed(intent.in_git().map(spec)).is_none()
}
