//! Turns the changes of slots into writes of whole files.

use std::collections::BTreeMap;

use anyhow::Result;

use super::entries;
use super::observe::Actual;
use super::plan::{Action, Change, FileWrite, Plan, State};
use super::recorded::Recorded;
use crate::base::decode::Text;
use crate::base::path::RelPath;
use crate::model::output::{Content, Output};
use crate::model::place::Found;
use crate::render::Desired;

/// The writes for the slots that are whole files.
pub fn files(plan: &Plan, desired: &Desired) -> Vec<FileWrite> {
    let mut writes: Vec<FileWrite> = plan
        .carried_out()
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
        .collect();
    // Deletions come first, because a new file may take the place of an old folder.
    writes.sort_by_key(|write| write.data.is_some());
    writes
}

/// Adds a write for each shared file whose entries change, and notes in the lock what the edits
/// had to overwrite.
pub fn add_documents(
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
        let mut found = recorded.found(path);
        if !changes.is_empty() {
            let document = actual.documents.get(path);
            let write = edit_document(path, document, changes, desired, &mut found)?;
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
    document: Option<&Text>,
    mut changes: Vec<&Change>,
    desired: &Desired,
    found: &mut Found,
) -> Result<FileWrite> {
    // Additions come first, in their rendered order, so that a container is not removed and then
    // made anew.
    changes.sort_by_cached_key(|change| {
        let position = desired.order.iter().position(|slot| *slot == change.slot);
        position.unwrap_or(usize::MAX)
    });

    let mut content = document.map(|text| text.content.clone());
    for Change { slot, .. } in &changes {
        let value = match desired.outputs.get(slot).map(|output| &output.content) {
            Some(Content::Entry(value)) => Some(value),
            _ => None,
        };
        if let Some(place) = &slot.place {
            content = entries::set(path, content.as_deref(), place, value, found)?;
        }
    }

    let data = content.map(|edited| match document {
        Some(text) => text.encode(&edited).into(),
        None => edited.into(),
    });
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
