//! Lets a sync with nothing to do finish without parsing, rendering or writing.
//!
//! The cache lists every path that a run looked at, present or not, with its stamp. It is only ever
//! written by a run that found nothing to do, so equal stamps mean that there is still nothing to
//! do, and that the run's warnings still hold. Any difference, older as well as newer, only means
//! that contents must be compared.
//!
//! A stamp is blind to a second change within the same tick of the file system's clock: write A,
//! read and stamp it, write B of the same size, all in one tick. So `save` notes that clock first,
//! then reads, and keeps nothing if any file is as recent as that note. A later change must then
//! fall in a later tick.
//!
//! It trusts the file system: on a platform without ctime, an edit that restores size and mtime
//! goes unseen until the next other change. `check` never uses the cache.
//!
//! The file holds a header, the warnings as a JSON list, and then each path with its stamp. A NUL
//! ends each text. An empty path closes the file, so one that was cut short never passes.

use std::collections::HashMap;
use std::ffi::CStr;
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{env, fs, thread};

use anyhow::Result;

use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::disk::{self, Stamp, if_present};
use crate::base::folders;
use crate::base::parallel;
use crate::project::Project;

pub(super) const FILE: &str = "stat-cache";
const SECOND: u64 = 1_000_000_000;
const STAMP_BYTES: usize = 32;
/// For fewer, a second thread takes longer to start than it saves.
const STAT_BATCH: usize = 768;

/// A run that found nothing to do.
pub struct CleanRun {
    /// The stamp of all that it looked at.
    pub stamps: HashMap<PathBuf, Stamp>,
    pub warnings: Vec<Diagnostic>,
}

/// The warnings of the run that found nothing to do, if nothing has changed since.
/// The cache keeps only their sentences, which is enough to print them.
pub fn hit(project: &Project) -> Option<Vec<Diagnostic>> {
    let cache = fs::read(project.state(FILE)).ok()?;
    let body = cache.strip_prefix(header(project)?.as_bytes())?;
    let (warnings, mut rest) = split_text(body)?;

    // The system walks a path name by name, so one from the current folder is quicker.
    let current = env::current_dir().ok()?.join("");
    let mut records = Vec::new();
    while rest != [0] {
        let (path, after_path) = split_text(rest)?;
        let (recorded, after) = after_path.split_first_chunk::<STAMP_BYTES>()?;
        let inner = current.to_str().and_then(|it| path.strip_prefix(it));
        let path = inner
            .filter(|it| !it.is_empty() && !it.starts_with('/'))
            .unwrap_or(path);
        records.push((Path::new(path), recorded));
        rest = after;
    }
    let unchanged = parallel::map(&records, STAT_BATCH, |(path, recorded)| {
        stamp(path).is_some_and(|now| encode(now) == **recorded)
    });
    if unchanged.contains(&false) {
        return None;
    }

    let sentences: Vec<String> = serde_json::from_str(warnings).ok()?;
    let warnings = sentences
        .iter()
        .map(|sentence| Diagnostic::new(Code::Other, sentence));
    Some(warnings.collect())
}

/// Runs `verify`, and keeps its result if that is a clean run whose stamps can be trusted.
pub fn save(project: &Project, verify: impl FnOnce() -> Result<Option<CleanRun>>) -> Result<()> {
    let file = project.state(FILE);
    let began = next_tick(&file)?;
    let Some(run) = verify()? else {
        return Ok(());
    };
    let Some(header) = header(project) else {
        return Ok(());
    };
    if run.stamps.values().any(|stamp| is_recent(stamp, began)) {
        return Ok(());
    }

    let mut stamps: Vec<_> = run.stamps.into_iter().collect();
    stamps.sort_unstable_by(|(a, _), (b, _)| a.as_os_str().cmp(b.as_os_str()));
    let mut bytes = header.into_bytes();
    serde_json::to_writer(&mut bytes, &run.warnings)?;
    bytes.push(0);
    for (path, stamp) in stamps {
        bytes.extend(path.as_os_str().as_encoded_bytes());
        bytes.push(0);
        bytes.extend(encode(stamp));
    }
    bytes.push(0);
    disk::write(&file, &bytes.into(), false)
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
        "orchex stat cache 2\n{:?}\n{}\n{:?}\0",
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
