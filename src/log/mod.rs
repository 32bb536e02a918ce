//! The event log: JSON lines under `.claude/logs/`, in one file a day.
//!
//! A line is one appending write, so parallel writers need no lock. A day is one file, so retention is a delete and
//! nothing is ever rewritten. Every line has `v`, `ts`, `sid` and `type`; `docs/reports.md` lists the rest.

pub mod inventory;
mod mask;
pub mod read;

use std::fs::{self, File};
use std::io::{Read, Seek, SeekFrom, Write};
use std::path::PathBuf;

use anyhow::{Context, Result};
use jiff::Timestamp;
use serde_json::{Value, json};

use crate::base::{disk, json, path};
use crate::project::Project;
pub use mask::{both_ends, excerpt};

pub const FOLDER: &str = ".claude/logs";
pub const DAY_SECONDS: i64 = 24 * 60 * 60;
pub const TYPES: &str = "session_start session_end inventory prompt route cli_call quality_gate failure guard hook skill agent agent_end rule mcp";

/// Text that came from a person, a model or a program must have been through `excerpt`.
pub fn write(project: &Project, session: &str, kind: &str, fields: &Value) -> Result<()> {
    let now = format!("{:.3}", Timestamp::now());
    let mut line =
        json!({ "v": 1, "ts": now, "sid": crate::base::text::clip(session, 64), "type": kind });
    json::merge(&mut line, fields);
    line.as_object_mut()
        .into_iter()
        .for_each(|line| line.retain(|_, value| !value.is_null()));

    let folder = project.path(FOLDER);
    let path = folder.join(format!("events-{}.jsonl", &now[..10]));
    let mut options = File::options();
    options.create(true).append(true).read(true);
    #[cfg(unix)]
    {
        use std::os::unix::fs::OpenOptionsExt;
        // A link that came with a clone must not turn the log onto another file.
        options
            .mode(0o600)
            .custom_flags(rustix::fs::OFlags::NOFOLLOW.bits().cast_signed());
    }
    let appended = disk::in_private_folder(&folder, || options.open(&path)).and_then(|mut file| {
        // A line that a crash has torn must not take this one with it.
        let mut last = [b'\n'];
        _ = file
            .seek(SeekFrom::End(-1))
            .and_then(|_| file.read(&mut last));
        file.write_all(format!("{}{line}\n", if last == [b'\n'] { "" } else { "\n" }).as_bytes())
    });
    appended.with_context(|| format!("cannot append to {}", path.display()))
}

/// The log's files, the oldest first, each with the second at which its day ends.
pub fn files(project: &Project) -> Vec<(i64, PathBuf)> {
    let entries = fs::read_dir(project.path(FOLDER))
        .into_iter()
        .flatten()
        .flatten();
    let dated = entries.filter_map(|entry| {
        let name = entry
            .file_name()
            .into_string()
            .ok()
            .filter(|name| !path::is_local(name))?;
        let start: Timestamp = format!(
            "{}T00:00:00Z",
            name.strip_prefix("events-")?.strip_suffix(".jsonl")?
        )
        .parse()
        .ok()?;
        entry
            .path()
            .is_file()
            .then(|| (start.as_second() + DAY_SECONDS, entry.path()))
    });
    let mut files: Vec<_> = dated.collect();
    files.sort();
    files
}

pub fn days_ago(days: u32) -> i64 {
    Timestamp::now().as_second() - i64::from(days) * DAY_SECONDS
}
