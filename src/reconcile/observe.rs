//! Reads the actual state of everything that is desired or recorded.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::Metadata;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use serde_json::Value;

use super::decide::Comparison;
use super::modes::Modes;
use super::plan::Bar;
use super::planner::{Goal, Request};
use super::recorded::Recorded;
use super::text_links::TextLinks;
use super::{edited_hooks, entries, hook_scripts, links};
use crate::base::decode::Text;
use crate::base::disk::{self, FileData, Fingerprint, Reader, Shebang};
use crate::base::path::RelPath;
use crate::base::{json, parallel};
use crate::model::output::{Content, Output};
use crate::model::place::Place;
use crate::model::slot::Slot;
use crate::model::text_link;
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
    pub(super) fn entry(value: &Value) -> Self {
        Self::Content {
            hash: json::hash(value),
            empty: value == "",
            is_desired: false,
            runs_otherwise: false,
        }
    }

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
    /// Where each slot's file really is. It is empty if every slot is settled.
    pub real: BTreeMap<RelPath, PathBuf>,
    pub barred: BTreeMap<RelPath, Bar>,
    /// Where the hook groups are that the user has edited, and so given another id.
    pub edited: BTreeMap<Slot, Place>,
    /// The unwanted files that a hook still needs.
    pub needed: BTreeSet<RelPath>,
}

impl Actual {
    /// Where the slot's entry is now.
    pub fn place_of<'a>(&'a self, slot: &'a Slot) -> Option<&'a Place> {
        self.edited.get(slot).or(slot.place.as_ref())
    }

    /// The other paths among the slots that lead to the same file.
    pub fn other_names<'a>(&'a self, path: &'a RelPath) -> impl Iterator<Item = &'a RelPath> {
        let file = self.real.get(path).map(|it| it.as_os_str());
        let file = file.unwrap_or_default();
        let names = self.real.iter();
        names
            .filter(move |(name, real)| real.as_os_str() == file && *name != path)
            .map(|(name, _)| name)
    }
}

pub fn observe(
    project: &Project,
    request: &Request,
    recorded: &Recorded,
    reader: &Reader,
) -> Result<Actual> {
    let desired = request.desired;
    let mut actual = Actual::default();

    let mut unwanted = BTreeSet::new();
    if *request.goal != Goal::ConvergeInPart {
        unwanted = recorded.slots_beyond(desired.outputs.keys());
    }
    let mut files = Vec::with_capacity(desired.outputs.len());
    let mut entries = Vec::new();
    let wanted = desired.outputs.iter().map(|(slot, it)| (slot, Some(it)));
    for (slot, output) in wanted.chain(unwanted.iter().map(|slot| (slot, None))) {
        match slot.place {
            None => files.push((slot, output)),
            Some(_) => entries.push(slot),
        }
    }

    let modes = Modes::new(project);
    let seen = parallel::map(&files, parallel::FILES, |&(slot, output)| {
        let seen = file(project, &slot.path, output, recorded, &modes, reader)?;
        Ok((slot.clone(), seen))
    });
    actual.slots = seen.into_iter().collect::<Result<_>>()?;
    let mut text_links = TextLinks::new(project);
    let parsed = add_entries(&mut actual, project, &entries, &mut text_links, reader)?;
    edited_hooks::find(&mut actual, &parsed, desired, recorded);

    for path in request.other_files() {
        if reader.stat(&project.path(&path))?.is_some() {
            actual.other_files.insert(path);
        } else if let Some(link) = text_link_at(&path, &missing(project, &path)?, &mut text_links) {
            bail!(text_link::fault(&link));
        }
    }
    for draft in request.drafts {
        if text_links.includes(&draft.path) {
            bail!(text_link::fault(&draft.path));
        }
    }

    // Links and scripts matter only to a run that may change something.
    let unsettled = unsettled(&actual, desired, recorded);
    if unsettled.is_empty() {
        return Ok(actual);
    }
    for slot in unsettled {
        if let Some(link) = text_link_at(&slot.path, &actual.slots[&slot], &mut text_links) {
            actual.barred.insert(slot.path, Bar::TextLink(link));
        }
    }
    for link in text_links.found() {
        reader.warn(text_link::fault(link));
    }
    links::follow(&mut actual, project, request, recorded)?;
    let comparison = Comparison {
        desired,
        recorded,
        actual: &actual,
        options: request.options,
    };
    actual.needed = hook_scripts::still_needed(&comparison, project, reader);
    Ok(actual)
}

/// The slots in which the desired, recorded and actual states are not all the same.
fn unsettled(actual: &Actual, desired: &Desired, recorded: &Recorded) -> Vec<Slot> {
    let is_settled = |slot: &Slot, seen: &Seen| {
        let Some(output) = desired.outputs.get(slot) else {
            return false;
        };
        let record = recorded.committed(slot);
        if matches!(output.content, Content::Seed(_)) {
            return record.is_some() || *seen != Seen::Absent;
        }
        let is_desired = matches!(seen, Seen::Content { is_desired, .. } if *is_desired);
        record.is_some_and(|record| {
            seen.has_hash(&record.hash)
                && !seen.runs_otherwise()
                && (is_desired || output.hash() == record.hash)
        })
    };
    let slots: Vec<_> = actual.slots.iter().collect();
    let settled = parallel::map(&slots, parallel::LOOKUPS, |(slot, seen)| {
        is_settled(slot, seen)
    });
    let unsettled = slots
        .iter()
        .zip(settled)
        .filter(|(_, is_settled)| !is_settled);
    unsettled.map(|((slot, _), _)| (*slot).clone()).collect()
}

/// The link that git checked out as text in the place of this file, or of one of its folders.
fn text_link_at(path: &RelPath, seen: &Seen, text_links: &mut TextLinks) -> Option<RelPath> {
    let suspect = match seen {
        Seen::Absent => return None,
        Seen::Behind(others) => others.first()?,
        _ => path,
    };
    Some(suspect.clone()).filter(|suspect| text_links.includes(suspect))
}

/// A file that orchex edits and a client reads.
pub fn document(project: &Project, name: &str, reader: &Reader) -> Result<Option<Text>> {
    let path = project.path(name);
    let text = reader.editable(&path)?;
    text.map(|text| text.require_utf8(path.display()))
        .transpose()
}

/// Returns each shared file as a value.
fn add_entries(
    actual: &mut Actual,
    project: &Project,
    slots: &[&Slot],
    text_links: &mut TextLinks,
    reader: &Reader,
) -> Result<BTreeMap<RelPath, Value>> {
    let mut by_file: BTreeMap<&RelPath, Vec<&Slot>> = BTreeMap::new();
    for &slot in slots {
        by_file.entry(&slot.path).or_default().push(slot);
    }

    let mut parsed = BTreeMap::new();
    for (path, slots) in by_file {
        let text = document(project, path, reader)?;
        let content = text.as_ref().map_or("", |text| &text.content);
        let value = entries::read(path, content);
        // A file that parses and holds something of ours is no link, so git need not be asked.
        let has_entry = |value: &Value| {
            let mut places = slots.iter().filter_map(|slot| slot.place.as_ref());
            places.any(|place| place.find(value).is_some())
        };
        let link = match &text {
            None => text_link_at(path, &missing(project, path)?, text_links),
            Some(_) if value.as_ref().is_ok_and(has_entry) => None,
            Some(_) => text_link_at(path, &Seen::Foreign, text_links),
        };
        if let Some(link) = link {
            actual.barred.insert(path.clone(), Bar::TextLink(link));
            actual
                .slots
                .extend(slots.into_iter().map(|slot| (slot.clone(), Seen::Foreign)));
            continue;
        }

        let value = value?;
        for slot in slots {
            let owned = slot.place.as_ref().and_then(|place| place.owned(&value));
            let seen = owned.as_ref().map_or(Seen::Absent, Seen::entry);
            actual.slots.insert(slot.clone(), seen);
        }
        parsed.insert(path.clone(), value);
        actual
            .documents
            .extend(text.map(|text| (path.clone(), text)));
    }
    Ok(parsed)
}

fn file(
    project: &Project,
    name: &RelPath,
    output: Option<&Output>,
    recorded: &Recorded,
    modes: &Modes,
    reader: &Reader,
) -> Result<Seen> {
    let path = project.path(name);
    let Some((meta, actual)) = reader.fingerprint(&path)? else {
        let is_seed = output.is_some_and(|output| matches!(output.content, Content::Seed(_)));
        if is_seed && path.is_symlink() {
            return Ok(Seen::Foreign);
        }
        return missing(project, name);
    };
    if meta.is_dir()
        && recorded
            .slots()
            .iter()
            .any(|old| old.path.inside(name).is_some())
    {
        return Ok(leaves(project, &path).map_or(Seen::Foreign, Seen::Behind));
    }
    let Some(actual) = actual else {
        return Ok(Seen::Foreign);
    };

    let desired = output.and_then(Output::data);
    let is_desired = desired.is_some_and(|it| it.size() == meta.len() && it.hash() == actual.hash);
    Ok(Seen::Content {
        is_desired,
        empty: meta.len() == 0,
        runs_otherwise: desired
            .is_some_and(|desired| runs_otherwise(desired, &actual, &meta, modes)),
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

fn runs_otherwise(
    desired: &FileData,
    actual: &Fingerprint,
    meta: &Metadata,
    modes: &Modes,
) -> bool {
    let Some(executable) = disk::is_executable(meta) else {
        return false;
    };
    (desired.is_executable() != executable && modes.can_become(!executable))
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
