//! Reads the actual state of everything that is desired or recorded.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::Result;

use super::recorded::Recorded;
use crate::base::disk::{self, Blob, FILE_LIMIT, Reader};
use crate::base::parallel;
use crate::base::path::{self, RelPath};
use crate::base::{json, text};
use crate::model::output::{Content, Output};
use crate::model::slot::Slot;
use crate::project::Project;
use crate::reconcile::entries;
use crate::render::Desired;

#[derive(PartialEq)]
pub enum Seen {
    Absent,
    Content {
        hash: String,
        empty: bool,
        /// Byte for byte, so this is the hash of the desired content too.
        is_desired: bool,
        /// It would not run as its source does, for a reason that the hash is blind to.
        runs_otherwise: bool,
    },
    /// These stand where the file or its folder must go. Absent if the plan deletes them all, else foreign.
    Behind(Vec<RelPath>),
    /// A folder, a pipe, or something too large to be ours.
    Foreign,
    /// No longer desired, but deleting it would go through the user's symlink to something that must stay.
    Linked,
}

#[derive(Default)]
pub struct Actual {
    pub slots: BTreeMap<Slot, Seen>,
    /// The text of each shared file that exists.
    pub documents: BTreeMap<RelPath, String>,
}

pub fn observe(
    project: &Project,
    desired: &Desired,
    recorded: &Recorded,
    reader: &Reader,
) -> Result<Actual> {
    let recorded_slots = recorded.slots();
    let mut actual = Actual::default();
    let mut parsed = BTreeMap::new();
    let unwanted = recorded_slots
        .iter()
        .filter(|slot| !desired.outputs.contains_key(slot));
    let (linked, unwanted): (Vec<_>, Vec<_>) =
        unwanted.partition(|slot| is_linked(project, slot, desired));
    let all = desired
        .outputs
        .iter()
        .map(|(slot, output)| (slot, Some(output)))
        .chain(unwanted.into_iter().map(|slot| (slot, None)));
    let (files, entries): (Vec<_>, Vec<_>) = all.partition(|(slot, _)| slot.place.is_none());

    let seen = parallel::map(&files, parallel::FILES, |&(slot, output)| {
        Ok((
            slot.clone(),
            file(project, &slot.path, output, &recorded_slots, reader)?,
        ))
    });
    actual.slots = seen
        .into_iter()
        .chain(
            linked
                .into_iter()
                .map(|slot| Ok((slot.clone(), Seen::Linked))),
        )
        .collect::<Result<_>>()?;
    for (slot, _) in entries {
        if !parsed.contains_key(&slot.path) {
            let text = reader.document(&project.path(&slot.path))?;
            parsed.insert(
                &slot.path,
                entries::read(&slot.path, text.as_deref().unwrap_or_default())?,
            );
            actual
                .documents
                .extend(text.map(|text| (slot.path.clone(), text)));
        }
        let value = slot
            .place
            .as_ref()
            .and_then(|place| place.owned(&parsed[&slot.path]));
        let content = |value| Seen::Content {
            hash: json::hash(&value),
            empty: value == "",
            is_desired: false,
            runs_otherwise: false,
        };
        actual
            .slots
            .insert(slot.clone(), value.map_or(Seen::Absent, content));
    }
    Ok(actual)
}

fn file(
    project: &Project,
    name: &RelPath,
    output: Option<&Output>,
    recorded: &BTreeSet<Slot>,
    reader: &Reader,
) -> Result<Seen> {
    let path = project.path(name);
    let is_seed = output.is_some_and(|output| matches!(output.content, Content::Seed(_)));
    Ok(match reader.stat(&path)? {
        None if is_seed && path.is_symlink() => Seen::Foreign,
        None => {
            let nearest = name
                .ancestors()
                .skip(1)
                .find_map(|above| Some((above, project.path(above).metadata().ok()?)));
            match nearest {
                Some((above, meta)) if !meta.is_dir() => Seen::Behind(vec![RelPath::new(above)?]),
                _ => Seen::Absent,
            }
        }
        Some(meta)
            if meta.is_dir() && recorded.iter().any(|old| old.path.inside(name).is_some()) =>
        {
            leaves(project, &path).map_or(Seen::Foreign, Seen::Behind)
        }
        Some(meta) if !meta.is_file() || meta.len() > FILE_LIMIT => Seen::Foreign,
        Some(meta) => {
            let (blob, desired) = (
                disk::read(&path, &meta, FILE_LIMIT)?,
                output.and_then(Output::blob),
            );
            let runs_otherwise = |(desired, executable): (&Blob, bool)| {
                desired.executable != executable
                    || has_sound_shebang(desired) && !has_sound_shebang(&blob)
            };
            Seen::Content {
                hash: text::hash(&blob.bytes),
                empty: blob.bytes.is_empty(),
                is_desired: desired.is_some_and(|desired| desired.bytes == blob.bytes),
                runs_otherwise: desired
                    .zip(disk::is_executable(&meta))
                    .is_some_and(runs_otherwise),
            }
        }
    })
}

/// Unix cannot run `#!/bin/sh\r`, nor a `#!` behind a byte order mark.
fn has_sound_shebang(blob: &Blob) -> bool {
    blob.bytes.starts_with(b"#!")
        && !blob
            .bytes
            .iter()
            .take_while(|byte| **byte != b'\n')
            .any(|byte| *byte == b'\r')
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

fn is_linked(project: &Project, slot: &Slot, desired: &Desired) -> bool {
    let real = path::resolve(&project.path(&slot.path));
    // `.claude/skills` may be a link into dotfiles. A link further down is the user's own arrangement, maybe to the source.
    let anchor = slot
        .path
        .ancestors()
        .find(|folder| folder.matches('/').count() <= 1 && *folder != &*slot.path)
        .unwrap_or_default();
    let expected =
        path::resolve(&project.path(anchor)).join(slot.path.inside(anchor).unwrap_or(&slot.path));
    let mut twins = desired
        .outputs
        .keys()
        .filter(|other| other.path != slot.path && other.place == slot.place);
    let is_twin = |other: &Slot| {
        let could_be = slot.place.is_some()
            || other.path.stem().eq_ignore_ascii_case(slot.path.stem())
                && tail(other) == tail(slot);
        could_be && path::resolve(&project.path(&other.path)) == real
    };
    (slot.place.is_none() && real != expected) || twins.any(is_twin)
}

/// The path below the client's own folder, in lower case.
fn tail(slot: &Slot) -> String {
    slot.path
        .split_once('/')
        .unwrap_or_default()
        .1
        .to_lowercase()
}
