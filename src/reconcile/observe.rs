//! Reads the actual state of everything that is desired or recorded.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::Metadata;
use std::path::Path;

use anyhow::Result;
use serde_json::Value;

use super::entries;
use super::planner::Request;
use super::recorded::Recorded;
use crate::base::decode::Text;
use crate::base::disk::{self, FILE_LIMIT, FileData, Fingerprint, Reader, Shebang};
use crate::base::path::{self, RelPath};
use crate::base::{json, parallel};
use crate::model::output::{Content, Output};
use crate::model::slot::Slot;
use crate::project::Project;
use crate::render::Desired;

#[derive(PartialEq)]
pub enum Seen {
    Absent,
    Content {
        hash: String,
        empty: bool,
        /// It is known to equal the desired content, so the hash is that content's too.
        is_desired: bool,

        /// It would not run as its source does, for a reason that the hash is blind to.
        runs_otherwise: bool,
    },
    /// These stand where the file or its folder must go. The slot counts as absent if the plan
    /// deletes them all, and else as foreign.
    Behind(Vec<RelPath>),
    /// A folder, a pipe, or something too large to be ours.
    Foreign,
    /// It is no longer desired, but to delete it would go through the user's symlink to something
    /// that must stay.
    Linked,
}

impl Seen {
    pub fn has_hash(&self, wanted: &str) -> bool {
        matches!(self, Self::Content { hash, .. } if hash == wanted)
    }

    pub fn is_empty(&self) -> bool {
        matches!(self, Self::Content { empty, .. } if *empty)
    }

    pub fn runs_otherwise(&self) -> bool {
        matches!(self, Self::Content { runs_otherwise, .. } if *runs_otherwise)
    }
}

#[derive(Default)]
pub struct Actual {
    pub slots: BTreeMap<Slot, Seen>,
    /// The text of each shared file that exists.
    pub documents: BTreeMap<RelPath, Text>,
    /// Those that exist among the intent, the lock and the files that the command writes itself.
    pub other_files: BTreeSet<RelPath>,
}

pub fn observe(
    project: &Project,
    request: &Request,
    recorded: &Recorded,
    reader: &Reader,
) -> Result<Actual> {
    let desired = request.desired;
    let recorded_slots = recorded.slots();
    let mut actual = Actual::default();

    let mut slots: Vec<&Slot> = desired.outputs.keys().collect();
    for slot in &recorded_slots {
        if desired.outputs.contains_key(slot) {
            continue;
        }
        if is_linked(project, slot, desired) {
            actual.slots.insert(slot.clone(), Seen::Linked);
        } else {
            slots.push(slot);
        }
    }
    let (files, entries): (Vec<&Slot>, Vec<&Slot>) =
        slots.into_iter().partition(|slot| slot.place.is_none());

    let seen = parallel::map(&files, parallel::FILES, |&slot| {
        let output = desired.outputs.get(slot);
        let seen = file(project, &slot.path, output, &recorded_slots, reader)?;
        Ok((slot.clone(), seen))
    });
    let mut seen = seen.into_iter().collect::<Result<_>>()?;
    actual.slots.append(&mut seen);
    add_entries(&mut actual, project, &entries, reader)?;

    for path in request.other_files() {
        if reader.stat(&project.path(&path))?.is_some() {
            actual.other_files.insert(path);
        }
    }
    Ok(actual)
}

/// A file that orchex edits and a client reads.
pub fn document(project: &Project, name: &str, reader: &Reader) -> Result<Option<Text>> {
    let path = project.path(name);
    let text = reader.editable(&path)?;
    text.map(|text| text.require_utf8(path.display()))
        .transpose()
}

fn add_entries(
    actual: &mut Actual,
    project: &Project,
    slots: &[&Slot],
    reader: &Reader,
) -> Result<()> {
    let mut parsed: BTreeMap<&RelPath, Value> = BTreeMap::new();
    for &slot in slots {
        let path = &slot.path;
        if !parsed.contains_key(path) {
            let text = document(project, path, reader)?;
            let content = text.as_ref().map_or("", |text| &text.content);
            parsed.insert(path, entries::read(path, content)?);
            if let Some(text) = text {
                actual.documents.insert(path.clone(), text);
            }
        }

        let place = slot.place.as_ref();
        let seen = match place.and_then(|place| place.owned(&parsed[path])) {
            Some(value) => Seen::Content {
                hash: json::hash(&value),
                empty: value == "",
                is_desired: false,

                runs_otherwise: false,
            },
            None => Seen::Absent,
        };
        actual.slots.insert(slot.clone(), seen);
    }
    Ok(())
}

fn file(
    project: &Project,
    name: &RelPath,
    output: Option<&Output>,
    recorded: &BTreeSet<Slot>,
    reader: &Reader,
) -> Result<Seen> {
    let path = project.path(name);
    let Some(meta) = reader.stat(&path)? else {
        let is_seed = output.is_some_and(|output| matches!(output.content, Content::Seed(_)));
        if is_seed && path.is_symlink() {
            return Ok(Seen::Foreign);
        }
        return missing(project, name);
    };
    if meta.is_dir() && recorded.iter().any(|old| old.path.inside(name).is_some()) {
        return Ok(leaves(project, &path).map_or(Seen::Foreign, Seen::Behind));
    }
    if !meta.is_file() || meta.len() > FILE_LIMIT {
        return Ok(Seen::Foreign);
    }

    let desired = output.and_then(Output::data);
    let (actual, is_desired) = match desired.and_then(FileData::in_memory) {
        Some(wanted) if wanted.bytes.len() as u64 == meta.len() => {
            let bytes = disk::read(&path, &meta, FILE_LIMIT)?.bytes;
            (Fingerprint::of_bytes(&bytes), bytes == wanted.bytes)
        }
        _ => (Fingerprint::of_file(&path, &meta)?, false),
    };
    Ok(Seen::Content {
        is_desired,
        empty: meta.len() == 0,
        runs_otherwise: desired.is_some_and(|desired| runs_otherwise(desired, &actual, &meta)),
        hash: actual.hash,
    })
}

/// A file that is not there may have another file in the place of one of its folders.
fn missing(project: &Project, name: &RelPath) -> Result<Seen> {
    for above in name.ancestors().skip(1) {
        match project.path(above).metadata() {
            Ok(meta) if meta.is_dir() => break,
            Ok(_) => return Ok(Seen::Behind(vec![RelPath::new(above)?])),
            Err(_) => {}
        }
    }
    Ok(Seen::Absent)
}

fn runs_otherwise(desired: &FileData, actual: &Fingerprint, meta: &Metadata) -> bool {
    let Some(executable) = disk::is_executable(meta) else {
        return false;
    };
    desired.is_executable() != executable
        || (desired.shebang() == Shebang::Working && actual.shebang != Shebang::Working)
}

/// All that keeps a folder from being pruned: its files, and its empty folders.
fn leaves(project: &Project, folder: &Path) -> Option<Vec<RelPath>> {
    let mut leaves = Vec::new();
    for entry in walkdir::WalkDir::new(folder).sort_by_file_name() {
        let entry = entry.ok()?;
        if !entry.file_type().is_dir() || entry.path().read_dir().ok()?.next().is_none() {
            leaves.push(RelPath::below(&project.root, entry.path()).ok()?);
        }
    }
    Some(leaves)
}

/// Whether a symlink leads from this unwanted slot to something that must stay.
fn is_linked(project: &Project, slot: &Slot, desired: &Desired) -> bool {
    let real = path::resolve(&project.path(&slot.path));

    // `.claude/skills` may be a link into dotfiles. A link further down is the user's own
    // arrangement, and may lead to the source.
    let mut folders = slot.path.ancestors().skip(1);
    let anchor = folders
        .find(|folder| folder.matches('/').count() <= 1)
        .unwrap_or_default();
    let below = slot.path.inside(anchor).unwrap_or(&slot.path);
    let expected = path::resolve(&project.path(anchor)).join(below);
    if slot.place.is_none() && real != expected {
        return true;
    }

    desired
        .outputs
        .keys()
        .filter(|other| could_share_a_file(slot, other))
        .any(|other| path::resolve(&project.path(&other.path)) == real)
}

/// Compares names only, which saves resolving the path of every output.
fn could_share_a_file(slot: &Slot, other: &Slot) -> bool {
    if other.path == slot.path || other.place != slot.place {
        return false;
    }
    slot.place.is_some()
        || (other.path.stem().eq_ignore_ascii_case(slot.path.stem()) && tail(other) == tail(slot))
}

/// The path below the client's own folder, in lower case.
fn tail(slot: &Slot) -> String {
    let (_, below) = slot.path.split_once('/').unwrap_or_default();
    below.to_lowercase()
}
