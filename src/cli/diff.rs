//! `diff`: the plan as text.

use std::time::Duration;

use anyhow::Result;
use similar::TextDiff;

use super::args::Common;
use super::converge::{self, Outcome};
use super::{Exit, changes};
use crate::base::disk::{Blob, FILE_LIMIT, Reader};
use crate::base::{json, ui};
use crate::model::output::{Content, Output};
use crate::project::{INTENT, LOCK, Project};
use crate::reconcile::entries;

pub fn run(common: &Common) -> Result<Exit> {
    let project = common.project()?;
    let outcome = converge::preview(&project)?;
    outcome.warnings.iter().for_each(ui::warn);
    let patch = patch(&project, &outcome)?;
    if common.json {
        let mut report = changes::to_json(&outcome);
        report["diff"] = patch.into();
        ui::json(&report);
    } else {
        changes::list(&outcome);
        print(&patch);
    }
    Ok(Exit::unless(!outcome.plan.changes.is_empty()))
}

pub fn print(patch: &str) {
    for line in patch.lines() {
        let style = match line.as_bytes() {
            [b'+', b'+', b'+', ..] | [b'-', b'-', b'-', b' ', ..] => ui::BOLD,
            [b'+', ..] => ui::GREEN,
            [b'-', ..] => ui::RED,
            _ => anstyle::Style::new(),
        };
        ui::out(format_args!("{style}{line}{style:#}"));
    }
}

/// From the disk to what is desired: every write, and what `--force` would do to each conflict.
pub fn patch(project: &Project, outcome: &Outcome) -> Result<String> {
    let on_disk = |path: &str| {
        let path = project.path(path);
        let is_readable = path
            .metadata()
            .is_ok_and(|meta| meta.is_file() && meta.len() <= FILE_LIMIT);
        if is_readable {
            Reader::default().blob(&path, FILE_LIMIT)
        } else {
            Ok(None)
        }
    };
    let mut patch = String::new();
    for write in outcome
        .plan
        .writes
        .iter()
        .filter(|write| &*write.path != LOCK)
    {
        let mut old = on_disk(&write.path)?;
        if let (Some(old), Some(new), true) = (&mut old, &write.blob, write.precious) {
            // The user's own file stays executable, so that is no change.
            old.executable &= new.executable;
        }
        patch += &unified(&write.path, old.as_ref(), write.blob.as_ref());
    }
    for slot in outcome
        .plan
        .conflicts()
        .map(|change| &change.slot)
        .filter(|slot| &*slot.path != INTENT)
    {
        let (actual, desired) = (on_disk(&slot.path)?, outcome.desired.outputs.get(slot));
        let Some(place) = &slot.place else {
            patch += &unified(&slot.path, actual.as_ref(), desired.and_then(Output::blob));
            continue;
        };
        let shown = |value: &serde_json::Value| {
            Blob::from(if value.is_string() {
                json::plain(value)
            } else {
                format!("{value:#}\n")
            })
        };
        let document = entries::read(
            &slot.path,
            &actual.map(|blob| text_of(&blob)).unwrap_or_default(),
        )?;
        let desired = desired.and_then(|output| {
            if let Content::Entry(value) = &output.content {
                Some(shown(value))
            } else {
                None
            }
        });
        patch += &unified(
            &slot.to_string(),
            place.owned(&document).as_ref().map(shown).as_ref(),
            desired.as_ref(),
        );
    }
    Ok(patch)
}

fn text_of(blob: &Blob) -> String {
    String::from_utf8_lossy(&blob.bytes).replace("\r\n", "\n")
}

fn unified(path: &str, old: Option<&Blob>, new: Option<&Blob>) -> String {
    if old
        .iter()
        .chain(&new)
        .any(|blob| blob.bytes.contains(&0) || str::from_utf8(&blob.bytes).is_err())
    {
        return format!("Binary file {path} differs\n");
    }
    let mode = match old
        .zip(new)
        .filter(|(old, new)| old.executable != new.executable)
    {
        Some((_, new)) => format!(
            "{path} becomes {}executable\n",
            if new.executable { "" } else { "not " }
        ),
        None => String::new(),
    };
    let name = |side: &str, blob: Option<&Blob>| {
        blob.map_or("/dev/null".into(), |_| format!("{side}/{path}"))
    };
    let (before, after) = (
        old.map(text_of).unwrap_or_default(),
        new.map(text_of).unwrap_or_default(),
    );
    let diff = TextDiff::configure()
        .timeout(Duration::from_secs(2))
        .diff_lines(&before, &after);
    format!(
        "{mode}{}",
        diff.unified_diff().header(&name("a", old), &name("b", new))
    )
}
