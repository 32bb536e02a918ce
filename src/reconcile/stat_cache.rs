//! Tells a sync what has changed since the last one, without parsing, rendering or writing.
//!
//! The cache lists every path that a run looked at, present or not, with its stamp. It is saved only
//! for a state in which a sync has nothing to write. So equal stamps mean that there is still
//! nothing to write, and that the run's note of warnings and conflicts still holds. Any difference,
//! older as well as newer, only means that contents must be compared.
//!
//! A stamp is blind to a second change within the same tick of the file system's clock: write A,
//! read and stamp it, write B of the same size, all in one tick. So a run notes that `Clock` first,
//! then reads, and keeps nothing if any file is as recent as that note. A later change must then
//! fall in a later tick. The files that the run itself writes are read back after a second note.
//!
//! It trusts the file system: on a platform without ctime, an edit that restores size and mtime
//! goes unseen until the next other change. `check` never uses the cache.
//!
//! The file holds a header, the note, and then each path with its stamp. A NUL ends each text. An
//! empty path closes the file, so one that was cut short never passes.

use std::ffi::CStr;
use std::path::Path;
use std::time::Duration;
use std::{env, fs, thread};

use anyhow::Result;

use crate::base::disk::{self, Reader, Stamp, Stamps, if_present};
use crate::base::{folders, parallel};
use crate::project::Project;

pub(super) const FILE: &str = "stat-cache";
/// Beside it: what each output was built from. The cache holds its stamp.
pub const BUILDS: &str = "builds.jsonl";
const SECOND: u64 = 1_000_000_000;
const STAMP_BYTES: usize = 32;
/// For fewer, a second thread takes longer to start than it saves.
const STAT_BATCH: usize = 768;

pub struct Cache {
    /// What the run that saved it had to say.
    pub note: String,
    /// The paths whose stamps differ now.
    pub changed: Vec<String>,
    bytes: Vec<u8>,
    records_start: usize,
}

impl Cache {
    /// `None` if there is none, or it is damaged, or another binary has saved it.
    pub fn load(project: &Project) -> Option<Self> {
        let bytes = fs::read(project.state(FILE)).ok()?;
        let (note, rest) = split_text(bytes.strip_prefix(header(project)?.as_bytes())?)?;
        let records = records(rest)?;

        // The system walks a path name by name, so one from the current folder is quicker.
        let current = env::current_dir().ok()?.join("");
        let current = current.to_str();
        let is_same = parallel::map(&records, STAT_BATCH, |(path, recorded)| {
            let inner = current.and_then(|it| path.strip_prefix(it));
            let inner = inner.filter(|it| !it.is_empty() && !it.starts_with('/'));
            stamp(Path::new(inner.unwrap_or(path))) == Some(*recorded)
        });
        let changed = records.iter().zip(is_same).filter(|(_, is_same)| !is_same);
        Some(Self {
            changed: changed.map(|((path, _), _)| (*path).into()).collect(),
            note: note.into(),
            records_start: bytes.len() - rest.len(),
            bytes,
        })
    }

    /// As they were saved.
    pub fn stamps(&self) -> Stamps {
        let records = records(&self.bytes[self.records_start..]).unwrap_or_default();
        let owned = records.into_iter().map(|(path, it)| (path.into(), it));
        owned.collect()
    }
}

fn records(mut bytes: &[u8]) -> Option<Vec<(&str, Stamp)>> {
    let mut records = Vec::new();
    while bytes != [0] {
        let (path, after_path) = split_text(bytes)?;
        let (stamp, after) = after_path.split_first_chunk()?;
        records.push((path, decode(stamp)));
        bytes = after;
    }
    Some(records)
}

pub fn save(project: &Project, stamps: &Stamps, note: &str) -> Result<()> {
    let Some(header) = header(project) else {
        return Ok(());
    };
    let mut bytes = [&header, note, "\0"].concat().into_bytes();
    for (path, stamp) in stamps {
        bytes.extend(path.as_bytes());
        bytes.push(0);
        bytes.extend(encode(*stamp));
    }
    bytes.push(0);
    disk::write(&project.state(FILE), &bytes.into(), false)
}

/// A time of the file system, after all that has been written so far.
#[derive(Clone, Copy)]
pub struct Clock(u64);

impl Clock {
    /// This empties the cache. `None` where that cannot be written.
    pub fn note(project: &Project) -> Option<Self> {
        next_tick(&project.state(FILE)).ok().map(Self)
    }

    /// The stamps of a reader that began after the note, unless one is too recent to prove anything.
    pub fn trusted_stamps(self, reader: &Reader) -> Option<Stamps> {
        let stamps = reader.stamps()?;
        if stamps.values().any(|stamp| is_recent(stamp, self.0)) {
            return None;
        }
        Some(stamps)
    }
}

/// Lets the tick of our own writes pass, and returns the file system's time. On a coarse file
/// system the wait is given up, and the next run saves the cache.
fn next_tick(file: &Path) -> Result<u64> {
    let written = read_clock(file)?;
    let mut now = read_clock(file)?;
    for _ in 0..20 {
        if now != written {
            break;
        }
        thread::sleep(Duration::from_millis(1));
        now = read_clock(file)?;
    }
    Ok(now)
}

/// Empties the file, to see what time the file system gives it.
fn read_clock(file: &Path) -> Result<u64> {
    disk::write(file, &String::new().into(), false)?;
    Ok(stamp(file).unwrap_or_default().changed)
}

fn is_recent(stamp: &Stamp, began: u64) -> bool {
    // A time in whole seconds comes from a coarser clock than the project's.
    let is_coarse = stamp.changed.is_multiple_of(SECOND);
    let slack = if is_coarse { 2 * SECOND } else { 0 };
    stamp.changed.saturating_add(slack) >= began
}

/// What else a run depends on. The binary is part of the recipe, and the user's folders decide
/// what `~` means and where git sources lie.
fn header(project: &Project) -> Option<String> {
    let binary = stamp(&env::current_exe().ok()?)?;
    Some(format!(
        "orchex stat cache 3\n{:?}\n{}\n{:?}\0",
        encode(binary),
        project.root.display(),
        (folders::home(), folders::cache())
    ))
}

/// The text up to the next NUL, and what follows that.
fn split_text(bytes: &[u8]) -> Option<(&str, &[u8])> {
    let text = CStr::from_bytes_until_nul(bytes).ok()?.to_str().ok()?;
    Some((text, &bytes[text.len() + 1..]))
}

/// `None` means unreadable. An absent file has the default stamp.
fn stamp(path: &Path) -> Option<Stamp> {
    let meta = if_present(fs::metadata(path)).ok()?;
    Some(meta.as_ref().map(Stamp::of).unwrap_or_default())
}

fn encode(stamp: Stamp) -> [u8; STAMP_BYTES] {
    let fields = [stamp.size, stamp.modified, stamp.changed, stamp.inode];
    let mut bytes = [0; STAMP_BYTES];
    bytes.copy_from_slice(fields.map(u64::to_le_bytes).as_flattened());
    bytes
}

fn decode(bytes: &[u8; STAMP_BYTES]) -> Stamp {
    let field = |index: usize| u64::from_le_bytes(bytes.as_chunks().0[index]);
    Stamp {
        size: field(0),
        modified: field(1),
        changed: field(2),
        inode: field(3),
    }
}
