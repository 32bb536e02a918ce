//! The mtime diff: lets a sync with nothing to do finish without parsing, rendering or writing.
//!
//! The cache lists every path that a run looked at, present or not, with its stamp. It is only ever written by a run
//! that found nothing to do, so equal stamps mean that there is still nothing to do. Any difference, older as well as
//! newer, only means that contents must be compared.
//!
//! A stamp is blind to a second change within the same tick of the file system's clock: write A, read and stamp it,
//! write B of the same size, all in one tick. So `save` notes that clock first, then reads, and keeps nothing if any
//! file is as recent as that note. A later change must then fall in a later tick.
//!
//! It trusts the file system: on a platform without ctime, an edit that restores size and mtime goes unseen until the
//! next other change. `check` never uses the cache.

use std::collections::HashMap;
use std::ffi::CStr;
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{env, fs, thread};

use anyhow::Result;

use crate::base::disk::{self, Blob, Stamp, if_present};
use crate::base::parallel;
use crate::project::Project;

pub(super) const FILE: &str = "stat-cache";
const SECOND: u64 = 1_000_000_000;
const STAMP_BYTES: usize = 32;
const STAT_BATCH: usize = 256;

/// What else a run depends on. The binary is part of the recipe; the user's folders decide what `~` means
/// and where git sources lie.
fn header(project: &Project) -> Option<String> {
    let binary = stamp(&env::current_exe().ok()?)?;
    Some(format!(
        "orchex stat cache 1\n{:?}\n{}\n{:?}\0",
        encode(binary),
        project.root.display(),
        (env::home_dir(), dirs::cache_dir())
    ))
}

fn stamp(path: &Path) -> Option<Stamp> {
    Some(
        if_present(fs::metadata(path))
            .ok()?
            .as_ref()
            .map(Stamp::of)
            .unwrap_or_default(),
    )
}

fn encode(stamp: Stamp) -> [u8; STAMP_BYTES] {
    let mut bytes = [0; STAMP_BYTES];
    bytes.copy_from_slice(
        [stamp.size, stamp.modified, stamp.changed, stamp.inode]
            .map(u64::to_le_bytes)
            .as_flattened(),
    );
    bytes
}

pub fn is_fresh(project: &Project) -> bool {
    let check = || {
        let cache = fs::read(project.state(FILE)).ok()?;
        let mut rest = cache.strip_prefix(header(project)?.as_bytes())?;
        // A record is a path, a NUL and a stamp. An empty path closes the file, so a cut one never passes.
        let mut records = Vec::new();
        while rest != [0] {
            let path = CStr::from_bytes_until_nul(rest).ok()?.to_str().ok()?;
            let (recorded, after) = rest[path.len() + 1..].split_first_chunk::<STAMP_BYTES>()?;
            records.push((path, recorded));
            rest = after;
        }
        let holds = |(path, recorded): &(&str, &[u8; STAMP_BYTES])| {
            stamp(path.as_ref()).map(encode).as_ref() == Some(recorded)
        };
        parallel::map(&records, STAT_BATCH, holds)
            .into_iter()
            .all(|holds| holds)
            .then_some(())
    };
    check().is_some()
}

/// Runs `verify`, which gives the stamps of all that it read if it found nothing to do, and keeps them if they are safe.
pub fn save(
    project: &Project,
    verify: impl FnOnce() -> Result<Option<HashMap<PathBuf, Stamp>>>,
) -> Result<()> {
    let path = project.state(FILE);
    let clock = || -> Result<u64> {
        disk::write(&path, &String::new().into(), false)?;
        Ok(stamp(&path).unwrap_or_default().changed)
    };
    // Let the tick of our own writes pass. On a coarse file system we give up, and the next run saves the cache.
    let written = clock()?;
    let mut began = clock()?;
    for _ in 0..20 {
        if began == written {
            thread::sleep(Duration::from_millis(1));
            began = clock()?;
        }
    }
    let (Some(stamps), Some(header)) = (verify()?, header(project)) else {
        return Ok(());
    };
    let mut stamps: Vec<_> = stamps.into_iter().collect();
    stamps.sort_unstable_by(|a, b| a.0.as_os_str().cmp(b.0.as_os_str()));
    let mut bytes = header.into_bytes();
    for (path, stamp) in stamps {
        // Whole seconds betray a coarser clock than the project's.
        let slack = if stamp.changed % SECOND == 0 {
            2 * SECOND
        } else {
            0
        };
        if stamp.changed.saturating_add(slack) >= began {
            return Ok(());
        }
        bytes.extend([path.as_os_str().as_encoded_bytes(), &[0], &encode(stamp)].concat());
    }
    bytes.push(0);
    disk::write(
        &path,
        &Blob {
            bytes: bytes.into(),
            executable: false,
        },
        false,
    )
}
