//! Reads the actual state of everything that is desired or recorded.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;

use super::recorded::Recorded;
use crate::base::disk::{self, FILE_LIMIT, Reader};
use crate::base::path::{self, RelPath};
use crate::base::{edit, json, text};
use crate::project::Project;
use crate::project::lock::Slot;
use crate::render::Desired;
use crate::render::output::Content;

#[derive(PartialEq)]
pub enum Seen {
    Absent,
    Content {
        hash: String,
        empty: bool,
        executable: Option<bool>,
    },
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

pub fn observe(project: &Project, desired: &Desired, recorded: &Recorded, reader: &Reader) -> Result<Actual> {
    let recorded_slots = recorded.slots();
    let mut actual = Actual::default();
    let mut parsed = BTreeMap::new();
    for slot in desired.outputs.keys().chain(&recorded_slots).collect::<BTreeSet<_>>() {
        let output = desired.outputs.get(slot);
        let seen = if output.is_none() && is_linked(project, slot, desired) {
            Seen::Linked
        } else if let Some(place) = &slot.place {
            if !parsed.contains_key(&slot.path) {
                let text = reader.document(&project.path(&slot.path))?;
                parsed.insert(&slot.path, edit::read(&slot.path, text.as_deref().unwrap_or_default())?);
                actual.documents.extend(text.map(|text| (slot.path.clone(), text)));
            }
            let content = |value| Seen::Content { hash: json::hash(value), empty: *value == "", executable: None };
            place.find(&parsed[&slot.path]).map_or(Seen::Absent, content)
        } else {
            let path = project.path(&slot.path);
            let is_seed = output.is_some_and(|output| matches!(output.content, Content::Seed(_)));
            match reader.stat(&path)? {
                None if is_seed && path.is_symlink() => Seen::Foreign,
                None => Seen::Absent,
                // A folder of our own stale files gives way to the file that replaces it.
                Some(meta)
                    if meta.is_dir() && recorded_slots.iter().any(|old| old.path.inside(&slot.path).is_some()) =>
                {
                    Seen::Absent
                }
                Some(meta) if !meta.is_file() || meta.len() > FILE_LIMIT => Seen::Foreign,
                Some(meta) => reader.blob(&path, FILE_LIMIT)?.map_or(Seen::Absent, |blob| Seen::Content {
                    hash: text::hash(&blob.bytes),
                    empty: blob.bytes.is_empty(),
                    executable: disk::is_executable(&meta),
                }),
            }
        };
        actual.slots.insert(slot.clone(), seen);
    }
    Ok(actual)
}

fn is_linked(project: &Project, slot: &Slot, desired: &Desired) -> bool {
    let real = path::resolve(&project.path(&slot.path));
    // `.claude/skills` may be a link into dotfiles. A link further down is the user's own arrangement, maybe to the source.
    let anchor = slot
        .path
        .ancestors()
        .find(|folder| folder.matches('/').count() <= 1 && *folder != &*slot.path)
        .unwrap_or_default();
    let expected = path::resolve(&project.path(anchor)).join(slot.path.inside(anchor).unwrap_or(&slot.path));
    let mut twins = desired.outputs.keys().filter(|other| other.path != slot.path && other.place == slot.place);
    let is_twin = |other: &Slot| {
        let could_be = slot.place.is_some()
            || other.path.stem().eq_ignore_ascii_case(slot.path.stem()) && tail(other) == tail(slot);
        could_be && path::resolve(&project.path(&other.path)) == real
    };
    (slot.place.is_none() && real != expected) || twins.any(is_twin)
}

/// The path below the client's own folder, in lower case.
fn tail(slot: &Slot) -> String {
    slot.path.split_once('/').unwrap_or_default().1.to_lowercase()
}
