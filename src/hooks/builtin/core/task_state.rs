//! At the start of a session: archives finished projects, and tells the model what is open.

use anyhow::{Context as _, Result};
use serde::Deserialize;

use super::plans::{Markers, Status, Task};
use crate::base::path::RelPath;
use crate::base::{disk, text};
use crate::hooks::context::Context;
use crate::model::reply::Reply;

#[derive(Default, Deserialize)]
pub struct Settings {
    pub plans_file: String,
    show_summary_on_start: bool,
    max_display_tasks: usize,
    markers: Markers,
}

impl Settings {
    pub fn of(context: &Context) -> Self {
        context.resolved.config("core")
    }

    fn file(&self) -> Result<RelPath> {
        RelPath::new(&self.plans_file).context("`plans_file` in the config of core")
    }

    pub fn plan(&self, context: &Context) -> Result<String> {
        Ok(context
            .resolved
            .reader
            .text(&context.project.path(&self.file()?))?
            .unwrap_or_default())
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
    if settings.show_summary_on_start && !tasks.is_empty() {
        let labels = [
            (Status::Wip, "in progress"),
            (Status::Todo, "to do"),
            (Status::Blocked, "blocked"),
            (Status::Done, "done"),
        ];
        let having = |status| tasks.iter().filter(move |task| task.status == status);
        let counts = labels.map(|(status, label)| format!("{} {label}", having(status).count()));
        let open = labels[..3].iter().flat_map(|&(status, label)| {
            having(status).map(move |task| format!("- {label}: {}", text::clip(&task.text, 300)))
        });
        let mut lines: Vec<String> = open.collect();
        if (1..lines.len()).contains(&settings.max_display_tasks) {
            let more = lines.split_off(settings.max_display_tasks).len();
            lines.push(format!("…and {more} more"));
        }
        reply.contexts.push(format!(
            "[orchex] Tasks in {}: {}.\n{}",
            settings.plans_file,
            counts.join(", "),
            lines.join("\n")
        ));
    }
    Ok(reply)
}

fn archive(context: &Context, settings: &Settings) -> Result<Reply> {
    let (file, reader) = (settings.file()?, &context.resolved.reader);
    if file.is_local()
        || settings
            .markers
            .split_finished(&settings.plan(context)?)
            .1
            .is_empty()
    {
        return Ok(Reply::default());
    }
    // Another session may be starting too, so read again under the lock.
    let _exclusive = context.project.lock()?;
    let path = context.project.path(&file);
    let (kept, finished) = settings
        .markers
        .split_finished(&reader.document(&path)?.unwrap_or_default());
    if finished.is_empty() {
        return Ok(Reply::default());
    }
    let archive = path.with_file_name(format!("{}.archive.md", file.stem()));
    let newline = text::line_ending(&finished);
    let earlier = reader
        .document(&archive)?
        .map(|earlier| earlier + newline)
        .unwrap_or_default();
    let today = jiff::Timestamp::now().strftime("%F");
    // The archive first: a crash between the two repeats lines, and never loses one.
    disk::writable(&path)?;
    disk::write(
        &archive,
        &format!("{earlier}## Archived: {today}{newline}{newline}{finished}").into(),
        true,
    )?;
    disk::write(&path, &kept.into(), true)?;
    Ok(Reply::notice(format!(
        "orchex: moved finished projects from {file} to {}.archive.md",
        file.stem()
    )))
}
