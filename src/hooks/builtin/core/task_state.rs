//! At the start of a session: archives finished projects, and tells the model what is open.

use std::fmt::Display;
use std::path::Path;

use anyhow::{Context as _, Result, bail};
use serde::Deserialize;

use super::places;
use super::plans::{Markers, Split, Status, Task};
use crate::base::decode::Text;
use crate::base::disk::{Reader, Staged};
use crate::base::path::RelPath;
use crate::base::{conflict, disk, text};
use crate::hooks::context::Context;
use crate::model::reply::Reply;
use crate::resolve::Resolved;

/// In the order in which the summary lists them.
const LABELS: [(Status, &str); 4] = [
    (Status::Wip, "in progress"),
    (Status::Todo, "to do"),
    (Status::Blocked, "blocked"),
    (Status::Done, "done"),
];

#[derive(Default, Deserialize)]
pub struct Settings {
    pub plans_file: String,
    show_summary_on_start: bool,
    /// 0 shows all.
    max_display_tasks: usize,
    markers: Markers,
}

impl Settings {
    pub fn of(context: &Context) -> Self {
        Self::resolve(context.resolved)
    }

    /// The config, with `plans_file` as the plan that is in use.
    pub fn resolve(resolved: &Resolved) -> Self {
        let mut settings: Self = resolved.config(places::PACKAGE);
        if places::keeps_former_plan(resolved, &settings.plans_file) {
            settings.plans_file = places::PLAN.former.into();
        }
        settings
    }

    fn file(&self) -> Result<RelPath> {
        RelPath::new(&self.plans_file).context("`plans_file` in the config of core")
    }

    /// The text of the plan file, which is empty where there is none.
    pub fn plan(&self, context: &Context) -> Result<String> {
        let path = context.project.path(&self.file()?);
        Ok(context.resolved.reader.text(&path)?.unwrap_or_default())
    }

    pub fn tasks(&self, context: &Context) -> Result<Vec<Task>> {
        Ok(self.markers.tasks(&self.plan(context)?))
    }
}

pub fn run(context: &Context) -> Result<Reply> {
    let settings = Settings::of(context);
    let mut reply = archive(context, &settings)
        .unwrap_or_else(|error| Reply::notice(format!("orchex: nothing was archived: {error:#}")));

    let tasks = settings.tasks(context)?;
    let announcement = places::announcement(context.project, &settings.plans_file);
    reply.contexts.extend(announcement);
    if settings.show_summary_on_start && !tasks.is_empty() {
        reply.contexts.push(summary(&tasks, &settings));
    }
    Ok(reply)
}

fn summary(tasks: &[Task], settings: &Settings) -> String {
    let mut counts = Vec::new();
    let mut open = Vec::new();
    for (status, label) in LABELS {
        let group: Vec<&Task> = tasks.iter().filter(|task| task.status == status).collect();
        counts.push(format!("{} {label}", group.len()));
        if status != Status::Done {
            for task in group {
                open.push(format!("- {label}: {}", text::clip(&task.text, 300)));
            }
        }
    }

    let limit = settings.max_display_tasks;
    if limit > 0 && open.len() > limit {
        let more = open.len() - limit;
        open.truncate(limit);
        open.push(format!("…and {more} more"));
    }
    format!(
        "[orchex] Tasks in {}: {}.\n{}",
        settings.plans_file,
        counts.join(", "),
        open.join("\n")
    )
}

fn archive(context: &Context, settings: &Settings) -> Result<Reply> {
    let file = settings.file()?;
    if file.is_local() {
        return Ok(Reply::default());
    }
    let unlocked = settings.plan(context)?;
    refuse_conflict(&file, &unlocked)?;
    if settings
        .markers
        .split_finished(&unlocked)
        .finished
        .is_empty()
    {
        return Ok(Reply::default());
    }

    // Another session may be starting too, so the plan is read again under the lock.
    let _exclusive = context.project.lock_briefly()?;
    let path = context.project.path(&file);
    let reader = Reader::stamping();
    let plan = read_editable(&reader, &path)?.unwrap_or_default();
    let Split { kept, finished } = settings.markers.split_finished(&plan.content);
    if finished.is_empty() {
        return Ok(Reply::default());
    }

    let archive_name = format!("{}.archive.md", file.stem());
    let archive_path = path.with_file_name(&archive_name);
    let archive = appended(read_editable(&reader, &archive_path)?, &finished);

    // The archive is written first: a crash between the two repeats lines, and never loses one.
    disk::writable(&path)?;
    let new_archive = Staged::new(&archive_path, &archive.into(), true)?;
    let new_plan = Staged::new(&path, &plan.encode(&kept).into(), true)?;
    if reader.has_changed(&path) || reader.has_changed(&archive_path) {
        return Ok(Reply::default());
    }
    new_archive.commit()?;
    if reader.has_changed(&path) {
        return Ok(Reply::default());
    }
    new_plan.commit()?;
    Ok(Reply::notice(format!(
        "orchex: moved finished projects from {file} to {archive_name}"
    )))
}

/// The agent reads and edits these files too.
fn read_editable(reader: &Reader, path: &Path) -> Result<Option<Text>> {
    let Some(text) = reader.editable(path)? else {
        return Ok(None);
    };
    refuse_conflict(path.display(), &text.content)?;
    text.require_utf8(path.display()).map(Some)
}

/// To move lines would tear the markers apart.
fn refuse_conflict(file: impl Display, text: &str) -> Result<()> {
    if let Some(line) = conflict::first_line_in_markdown(text) {
        bail!(conflict::unresolved(file, line).help("the file is left alone until you settle it"));
    }
    Ok(())
}

/// The bytes of the archive, with `finished` at its end under today's date.
fn appended(archive: Option<Text>, finished: &str) -> Vec<u8> {
    let newline = text::line_ending(finished);
    let today = jiff::Timestamp::now().strftime("%F");
    let entry = format!("## Archived: {today}{newline}{newline}{finished}");
    match archive {
        Some(earlier) => earlier.encode(&format!("{}{newline}{entry}", earlier.content)),
        None => entry.into(),
    }
}
