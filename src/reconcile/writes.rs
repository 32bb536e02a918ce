//! Turns the changes of slots into writes of whole files.

use std::collections::{BTreeMap, HashSet};

use anyhow::{Context, Result, bail};

use super::entries;
use super::observe::Actual;
use super::plan::{Action, Change, FileWrite, Plan, State};
use super::recorded::Recorded;
use crate::base::diagnostic::{Code, Diagnostic, Location};
use crate::base::disk::{FileData, TEXT_LIMIT};
use crate::base::path::RelPath;
use crate::model::output::{Content, Output};
use crate::model::place::Found;
use crate::model::slot::Slot;
use crate::render::Desired;

/// Adds the writes of all outputs. New files come before the shared files, and deletions after
/// them, so that at no moment does a hook name a script that is not there.
pub fn add(plan: &mut Plan, desired: &Desired, recorded: &Recorded, actual: &Actual) -> Result<()> {
    let (mut written, deleted): (Vec<_>, Vec<_>) = files(plan, desired)
        .into_iter()
        .partition(|write| write.data.is_some());
    // Two names of one file have the same content, which is written once.
    let mut reached = HashSet::new();
    written.retain(|write| {
        actual
            .real
            .get(&write.path)
            .is_none_or(|real| reached.insert(real))
    });

    let (in_the_way, mut last) = split_off_obstacles(deleted, &written);
    plan.writes = in_the_way;
    plan.writes.append(&mut written);
    add_documents(plan, desired, recorded, actual)?;
    plan.writes.append(&mut last);
    Ok(())
}

/// A new file may take the place of an old folder, or the reverse, or differ only in case.
fn split_off_obstacles(
    deleted: Vec<FileWrite>,
    written: &[FileWrite],
) -> (Vec<FileWrite>, Vec<FileWrite>) {
    let files: HashSet<String> = written.iter().map(|new| new.path.to_lowercase()).collect();
    let above = written.iter().flat_map(|new| new.path.ancestors());
    let places: HashSet<String> = above.map(str::to_lowercase).collect();
    deleted.into_iter().partition(|old| {
        let mut folders = old.path.ancestors();
        places.contains(&old.path.to_lowercase())
            || folders.any(|folder| files.contains(&folder.to_lowercase()))
    })
}

/// The writes for the slots that are whole files.
fn files(plan: &Plan, desired: &Desired) -> Vec<FileWrite> {
    plan.carried_out()
        .filter(|change| change.slot.place.is_none())
        .map(|change| {
            let output = desired.outputs.get(&change.slot);
            FileWrite {
                path: change.slot.path.clone(),
                data: output.and_then(Output::data).cloned(),
                backup: overwrites_edit(change),
                holds_user_text: false,
            }
        })
        .collect()
}

/// Adds a write for each shared file whose entries change, and notes in the lock what the edits
/// had to overwrite.
fn add_documents(
    plan: &mut Plan,
    desired: &Desired,
    recorded: &Recorded,
    actual: &Actual,
) -> Result<()> {
    let with_entries = plan.lock.entries.keys();
    let mut by_file: BTreeMap<&RelPath, Vec<&Change>> =
        with_entries.map(|path| (path, Vec::new())).collect();
    for change in &plan.changes {
        if change.slot.place.is_some() && change.action != Action::Keep {
            by_file.entry(&change.slot.path).or_default().push(change);
        }
    }

    for (path, changes) in by_file {
        // The entries may have been written under another name of the same file.
        let mut found = Found::new();
        for name in actual.other_names(path).chain([path]) {
            found.extend(recorded.found(name));
        }
        if !changes.is_empty() {
            let write = edit_document(path, actual, changes, desired, &mut found)?;
            plan.writes.push(write);
        }
        if !found.is_empty() && plan.lock.entries.contains_key(path) {
            plan.lock.found.insert(path.clone(), found);
        }
    }
    Ok(())
}

fn edit_document(
    path: &RelPath,
    actual: &Actual,
    mut changes: Vec<&Change>,
    desired: &Desired,
    found: &mut Found,
) -> Result<FileWrite> {
    // Additions come first, in their rendered order, so that a container is not removed and then
    // made anew.
    let positions: BTreeMap<&Slot, usize> = desired.order.iter().zip(0..).collect();
    changes.sort_by_key(|change| positions.get(&change.slot).copied().unwrap_or(usize::MAX));

    let document = actual.documents.get(path);
    let mut content = document.map(|text| text.content.clone());
    for Change { slot, .. } in &changes {
        let value = match desired.outputs.get(slot).map(|output| &output.content) {
            Some(Content::Entry(value)) => Some(value),
            _ => None,
        };
        if let Some(place) = actual.place_of(slot) {
            content = entries::set(path, content.as_deref(), place, value, found)?;
        }
    }

    if let Some(edited) = &content {
        entries::read(path, edited)
            .with_context(|| format!("cannot change {path}, as it could not be read back"))?;
    }
    let data: Option<FileData> = content.map(|edited| match document {
        Some(text) => text.encode(&edited).into(),
        None => edited.into(),
    });
    if data.as_ref().is_some_and(|data| data.size() > TEXT_LIMIT) {
        let message = format!("it would grow past the limit of {} MiB", TEXT_LIMIT >> 20);
        bail!(
            Diagnostic::new(Code::Limit, message)
                .at(Location::file(path))
                .help("shrink it, or `exclude` some of what goes into it")
        );
    }
    Ok(FileWrite {
        path: path.clone(),
        data,
        backup: changes.iter().any(|change| overwrites_edit(change)),
        holds_user_text: document.is_some(),
    })
}

fn overwrites_edit(change: &Change) -> bool {
    matches!(change.state, State::Edited | State::Conflict)
}
