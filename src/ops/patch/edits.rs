//! Traces the hand edit of one output back to the items in it.

use anyhow::{Result, bail};

use crate::base::diagnostic::{Code, Diagnostic, Location};
use crate::base::unified::{self, Hunk};
use crate::base::{json, text};
use crate::model::output::{Content, Output};
use crate::model::slot::Slot;
use crate::ops::workspace::Workspace;
use crate::reconcile::entries;
use crate::render::patches::{Original, text_of};

/// The text of a file or of a block, as it would be written.
pub fn desired_text(output: &Output) -> Result<String> {
    match &output.content {
        Content::File(data) | Content::Seed(data) => text_of(data, &output.slot.path),
        Content::Entry(value) => Ok(value.as_str().unwrap_or_default().into()),
    }
}

/// The same, as it is on the disk.
pub fn actual_text(workspace: &Workspace, slot: &Slot) -> Result<Option<String>> {
    let Some(data) = workspace.reader.data(&workspace.project.path(&slot.path))? else {
        return Ok(None);
    };
    let text = text_of(&data, &slot.path)?;
    let Some(place) = &slot.place else {
        return Ok(Some(text));
    };
    let block = place.owned(&entries::read(&slot.path, &text)?);
    Ok(block.and_then(|block| Some(block.as_str()?.to_owned())))
}

/// The hash that the lock would have for this text in this slot.
pub fn hash_in(slot: &Slot, content: &str) -> String {
    match slot.place {
        None => text::hash(content.as_bytes()),
        Some(_) => json::hash(&content.into()),
    }
}

/// The text that each item must have for the output to read `wanted`.
pub fn trace<'a>(
    output: &Output,
    originals: &[&'a Original],
    wanted: &str,
) -> Result<Vec<(&'a Original, String)>> {
    if let [only] = originals
        && only.is_copied_to(output)
    {
        return Ok(vec![(only, wanted.into())]);
    }

    // In another format, most of an item's lines are still as they were.
    let mut unplaced = unified::single_changes(&desired_text(output)?, wanted);
    let mut edited = Vec::new();
    for &original in originals {
        let text = text_of(&original.patched, &original.address)?;
        let fits = |hunk: &Hunk| unified::apply(&text, std::slice::from_ref(hunk)).is_ok();
        let (own, others): (Vec<Hunk>, Vec<Hunk>) = unplaced.into_iter().partition(fits);
        unplaced = others;
        match unified::apply(&text, &own) {
            Ok(new) if new == text => {}
            Ok(new) => edited.push((original, new)),
            Err(_) => bail!(untraceable(&output.slot)),
        }
    }
    if !unplaced.is_empty() {
        bail!(untraceable(&output.slot));
    }
    Ok(edited)
}

pub fn untraceable(slot: &Slot) -> Diagnostic {
    let message = "the edit cannot be carried back to its source, as in a file that is translated";
    let help = "change only lines of the instructions, make the edit in the copy under .claude/, \
                or `exclude` it to keep yours";
    Diagnostic::new(Code::Invalid, message)
        .at(Location::file(slot))
        .help(help)
}
