//! A plan as a unified diff.

use std::time::Duration;

use anyhow::Result;
use serde_json::Value;
use similar::TextDiff;

use crate::base::decode::Text;
use crate::base::disk::{FILE_LIMIT, FileData, Reader};
use crate::model::output::{Content, Output};
use crate::model::slot::Slot;
use crate::ops::transaction::Outcome;
use crate::project::{LOCK, Project};
use crate::reconcile::entries;
use crate::reconcile::plan::FileWrite;

/// From the disk to what is desired: every write, and what `--force` would do to each conflict.
pub fn of(project: &Project, outcome: &Outcome) -> Result<String> {
    let mut patch = String::new();
    for write in &outcome.plan.writes {
        if &*write.path != LOCK {
            patch += &of_write(project, write)?;
        }
    }
    for change in outcome.plan.conflicts() {
        if !change.is_edited_source() && !outcome.plan.barred.contains_key(&change.slot.path) {
            let desired = outcome.desired.outputs.get(&change.slot);
            let desired = desired.map(|output| as_offered(outcome, output));
            patch += &of_conflict(project, &change.slot, desired.as_ref())?;
        }
    }
    Ok(patch)
}

/// Where a patch no longer applies, the user needs to see what the source has now.
fn as_offered(outcome: &Outcome, output: &Output) -> Output {
    let mut offered = output.clone();
    if let [original] = outcome.desired.patches.originals_of(output)[..]
        && original.rejection.is_some()
        && original.is_copied_to(output)
    {
        offered.content = Content::File(original.data.clone());
    }
    offered
}

fn of_write(project: &Project, write: &FileWrite) -> Result<String> {
    let mut old = on_disk(project, &write.path)?;
    if write.holds_user_text && write.data.as_ref().is_some_and(|new| !new.is_executable()) {
        // The user's own file stays executable, so that is no change.
        old = old.map(|old| old.with_executable(false));
    }
    Ok(unified(&write.path, old.as_ref(), write.data.as_ref()))
}

fn of_conflict(project: &Project, slot: &Slot, desired: Option<&Output>) -> Result<String> {
    let file = on_disk(project, &slot.path)?;
    let Some(place) = &slot.place else {
        let new = desired.and_then(Output::data);
        return Ok(unified(&slot.path, file.as_ref(), new));
    };

    let blob = file.as_ref().map(FileData::load).transpose()?.flatten();
    let text = blob.map(|blob| Text::lossy(&blob.bytes).into_lf());
    let document = entries::read(&slot.path, &text.unwrap_or_default())?;
    let old = place.owned(&document).as_ref().map(entry_text);
    let new = match desired.map(|output| &output.content) {
        Some(Content::Entry(value)) => Some(entry_text(value)),
        _ => None,
    };
    Ok(unified(&slot.to_string(), old.as_ref(), new.as_ref()))
}

/// What is no regular file, or is too large to read, counts as absent.
fn on_disk(project: &Project, name: &str) -> Result<Option<FileData>> {
    let path = project.path(name);
    match path.metadata() {
        Ok(meta) if meta.is_file() && meta.len() <= FILE_LIMIT => Reader::default().data(&path),
        _ => Ok(None),
    }
}

fn entry_text(value: &Value) -> FileData {
    match value {
        Value::String(text) => text.clone().into(),
        _ => format!("{value:#}\n").into(),
    }
}

/// One side of a diff.
struct Side {
    name: String,
    text: String,
}

impl Side {
    /// A binary or very large file has no side.
    fn new(name: String, data: Option<&FileData>) -> Option<Self> {
        let Some(data) = data else {
            return Some(Self {
                name: "/dev/null".into(),
                text: String::new(),
            });
        };
        // The bytes are not decoded, so that the patch applies to the file as it is.
        match str::from_utf8(&data.load().ok()??.bytes) {
            Ok(text) if !text.contains('\0') => Some(Self {
                name,
                text: text.replace("\r\n", "\n"),
            }),
            _ => None,
        }
    }
}

fn unified(path: &str, old: Option<&FileData>, new: Option<&FileData>) -> String {
    let before = Side::new(format!("a/{path}"), old);
    let after = Side::new(format!("b/{path}"), new);
    let (Some(before), Some(after)) = (before, after) else {
        return format!("Binary file {path} differs\n");
    };
    let mode = match (old, new) {
        (Some(old), Some(new)) if old.is_executable() != new.is_executable() => {
            let not = if new.is_executable() { "" } else { "not " };
            format!("{path} becomes {not}executable\n")
        }
        _ => String::new(),
    };

    let diff = TextDiff::configure()
        .timeout(Duration::from_secs(2))
        .diff_lines(&before.text, &after.text);
    let mut hunks = diff.unified_diff();
    format!("{mode}{}", hunks.header(&before.name, &after.name))
}
