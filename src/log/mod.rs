//! The event log: JSON lines under `.claude/logs/`, in one file a day.
//!
//! A line is one appending write, so parallel writers need no lock. A day is one file, so
//! retention is a delete and nothing is ever rewritten.

pub mod inventory;
mod mask;
pub mod read;
pub mod record;

use std::fs::{self, DirEntry, File};
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use jiff::Timestamp;
use serde::Serialize;
use serde_json::Value;

use crate::base::{disk, path, text};
use crate::project::Project;
pub use mask::{both_ends, excerpt};
use record::Record;

pub const FOLDER: &str = ".claude/logs";
pub const DAY_SECONDS: i64 = 24 * 60 * 60;
/// How far into a file one of our events is looked for.
const SAMPLE_BYTES: u64 = 4 << 20;

/// A record, after the keys that every line starts with.
#[derive(Serialize)]
struct Stamped<'a> {
    #[serde(rename = "v")]
    version: u32,
    #[serde(rename = "ts")]
    time: &'a str,
    #[serde(rename = "sid")]
    session: &'a str,
    #[serde(flatten)]
    record: &'a Record<'a>,
}

pub fn write(project: &Project, session: &str, record: &Record) -> Result<()> {
    let now = format!("{:.3}", Timestamp::now());
    let line = serde_json::to_string(&Stamped {
        version: 1,
        time: &now,
        session: &text::clip(session, 64),
        record,
    })?;

    let folder = project.path(FOLDER);
    let path = folder.join(format!("events-{}.jsonl", &now[..10]));
    append(&folder, &path, &line).with_context(|| format!("cannot append to {}", path.display()))
}

fn append(folder: &Path, path: &Path, line: &str) -> io::Result<()> {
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
    let mut file = disk::in_private_folder(folder, || options.open(path))?;

    // A line that a crash has torn must not take this one with it.
    let lead = if ends_mid_line(&mut file) { "\n" } else { "" };
    file.write_all(format!("{lead}{line}\n").as_bytes())
}

fn ends_mid_line(file: &mut File) -> bool {
    let mut last = [0];
    file.seek(SeekFrom::End(-1)).is_ok() && file.read_exact(&mut last).is_ok() && last != [b'\n']
}

/// The file of one day.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct DayFile {
    /// The second at which the day ends.
    pub end: i64,
    pub path: PathBuf,
}

impl DayFile {
    /// Whether it may be deleted. Another tool may name its log as we do, so the content decides.
    pub fn is_ours(&self) -> bool {
        match self.path.symlink_metadata() {
            Ok(meta) if meta.is_file() => meta.len() == 0 || self.has_event(),
            _ => false,
        }
    }

    fn has_event(&self) -> bool {
        let Ok(file) = File::open(&self.path) else {
            return false;
        };
        let lines = BufReader::new(file.take(SAMPLE_BYTES)).split(b'\n');
        lines.map_while(Result::ok).any(|line| {
            let event: Value = serde_json::from_slice(&line).unwrap_or_default();
            event["v"].is_u64() && event["ts"].is_string() && event["sid"].is_string()
        })
    }
}

/// The log's files, the oldest first.
pub fn files(project: &Project) -> Vec<DayFile> {
    let Ok(entries) = fs::read_dir(project.path(FOLDER)) else {
        return Vec::new();
    };
    let mut files: Vec<DayFile> = entries.filter_map(|entry| day_file(&entry.ok()?)).collect();
    files.sort();
    files
}

fn day_file(entry: &DirEntry) -> Option<DayFile> {
    let name = entry.file_name().into_string().ok()?;
    let day = name.strip_prefix("events-")?.strip_suffix(".jsonl")?;
    let start: Timestamp = format!("{day}T00:00:00Z").parse().ok()?;
    if path::is_local(&name) || !entry.path().is_file() {
        return None;
    }
    Some(DayFile {
        end: start.as_second() + DAY_SECONDS,
        path: entry.path(),
    })
}

pub fn days_ago(days: u32) -> i64 {
    Timestamp::now().as_second() - i64::from(days) * DAY_SECONDS
}
