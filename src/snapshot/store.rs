//! One project's snapshots, in a folder that only this user can read.
//!
//! `NUMBER.json` lists the files of one, and `objects/` has each content once, under its hash.

use std::collections::BTreeSet;
use std::fs::{self, File, Metadata};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use tempfile::NamedTempFile;

use crate::base::{disk, folders, json, path, text};
use crate::log;

const OBJECTS: &str = "objects";
/// Holds the sum of the objects' sizes, so that a save need not look at each.
const SIZE: &str = "size";
const DAY: u64 = 24 * 60 * 60;
/// The snapshots of a project that nobody works on any more go after this many days, at the least.
const ABANDONED_AFTER: u64 = 90;
const COMMAND_CHARS: usize = 2000;

pub struct Store {
    pub(super) root: PathBuf,
    folder: PathBuf,
}

#[derive(Serialize, Deserialize)]
pub struct Snapshot {
    pub id: u64,
    pub time: String,
    pub command: String,
    /// It holds what a restore has replaced.
    pub is_from_restore: bool,
    pub files: Vec<Saved>,
}

#[derive(PartialEq, Serialize, Deserialize)]
pub struct Saved {
    /// From the project's root.
    pub path: String,
    pub size: u64,
    pub(super) hash: String,
    /// Unix's permission bits.
    pub(super) mode: u32,
    /// Its content is where it leads.
    pub(super) is_link: bool,
}

impl Store {
    pub fn of(root: &Path) -> Result<Self> {
        let state = folders::state().context("there is no home folder to keep snapshots in")?;
        let name = text::hash(root.as_os_str().as_encoded_bytes());
        Ok(Self {
            root: root.into(),
            folder: state.join("orchex/snapshots").join(name),
        })
    }

    /// Held while saving or restoring, so that no content expires in between.
    pub fn lock(&self) -> Result<File> {
        let open = || {
            let objects = self.folder.join(OBJECTS);
            if !objects.is_dir() {
                for folder in [self.folder.parent(), Some(&self.folder), Some(&objects)]
                    .into_iter()
                    .flatten()
                {
                    disk::private_folder(folder)?;
                }
                self.write("lock", b"")?;
            }
            let file = File::options()
                .write(true)
                .create(true)
                .truncate(false)
                .open(self.folder.join("lock"))?;
            file.lock()?;
            io::Result::Ok(file)
        };
        open().with_context(|| format!("cannot write to {}", self.folder.display()))
    }

    /// The oldest comes first.
    fn ids(&self) -> Vec<u64> {
        let entries = fs::read_dir(&self.folder).into_iter().flatten().flatten();
        let ids =
            entries.filter_map(|it| it.file_name().to_str()?.strip_suffix(".json")?.parse().ok());
        ids.collect::<BTreeSet<u64>>().into_iter().collect()
    }

    fn file_of(&self, id: u64) -> PathBuf {
        self.folder.join(format!("{id}.json"))
    }

    fn read(&self, id: u64) -> Result<Snapshot> {
        let file = self.file_of(id);
        json::parse(&fs::read_to_string(&file)?, file.display())
    }

    /// The newest comes first. One that a crash has cut short is passed over.
    pub fn all(&self) -> Vec<Snapshot> {
        self.ids()
            .into_iter()
            .rev()
            .filter_map(|id| self.read(id).ok())
            .collect()
    }

    pub(super) fn object(&self, hash: &str) -> PathBuf {
        self.folder
            .join(OBJECTS)
            .join(hash.replace(|c: char| !c.is_ascii_hexdigit(), ""))
    }

    /// Returns the snapshot's number.
    pub fn save(&self, files: &[PathBuf], command: &str, is_from_restore: bool) -> Result<u64> {
        let mut added = 0;
        let mut saved = Vec::new();
        for file in files {
            let (one, content) = describe(&self.root, file)
                .with_context(|| format!("cannot read {}", file.display()))?;
            let object = self.object(&one.hash);
            if object.metadata().ok().map(|meta| meta.len()) != Some(one.size) {
                self.write(&format!("{OBJECTS}/{}", one.hash), &content)?;
                added += one.size;
            }
            saved.push(one);
        }
        if added > 0 {
            self.write(SIZE, (self.size() + added).to_string().as_bytes())?;
        }

        let command = log::excerpt(command, COMMAND_CHARS);
        let last = self.ids().pop();
        // A client may report one call twice, and a command may be tried again.
        let is_repeat = |it: &Snapshot| it.command == command && it.files == saved;
        let repeated = last.filter(|id| self.read(*id).is_ok_and(|it| is_repeat(&it)));
        let snapshot = Snapshot {
            id: repeated.unwrap_or(last.unwrap_or(0) + 1),
            time: format!("{:.0}", jiff::Timestamp::now()),
            command,
            is_from_restore,
            files: saved,
        };
        self.write(
            &format!("{}.json", snapshot.id),
            &serde_json::to_vec(&snapshot)?,
        )?;
        Ok(snapshot.id)
    }

    /// A temporary file is its owner's alone.
    fn write(&self, name: &str, bytes: &[u8]) -> io::Result<()> {
        let mut file = NamedTempFile::new_in(&self.folder)?;
        file.write_all(bytes)?;
        file.persist(self.folder.join(name))?;
        Ok(())
    }

    fn size(&self) -> u64 {
        let stated = fs::read_to_string(self.folder.join(SIZE));
        stated.ok().and_then(|text| text.parse().ok()).unwrap_or(0)
    }

    /// Drops the oldest snapshots while they are too old or too large together. The newest stays.
    pub fn expire(&self, days: u64, most_bytes: u64) -> Result<()> {
        let ids = self.ids();
        let is_old = |id: &u64| is_older(&self.file_of(*id), days);
        if self.size() <= most_bytes && !ids.first().is_some_and(is_old) {
            return Ok(());
        }

        let (mut kept, mut size, mut is_full) = (BTreeSet::new(), 0, false);
        for (rank, id) in ids.iter().rev().enumerate() {
            let files = self.read(*id).map(|it| it.files).unwrap_or_default();
            let new: BTreeSet<_> = files
                .iter()
                .map(|it| (self.object(&it.hash), it.size))
                .filter(|it| !kept.contains(&it.0))
                .collect();
            let more: u64 = new.iter().map(|(_, size)| size).sum();
            is_full |= rank > 0 && (is_old(id) || size + more > most_bytes);
            if is_full {
                fs::remove_file(self.file_of(*id))?;
            } else {
                size += more;
                kept.extend(new.into_iter().map(|(object, _)| object));
            }
        }
        for object in fs::read_dir(self.folder.join(OBJECTS))?.flatten() {
            if !kept.contains(&object.path()) {
                fs::remove_file(object.path())?;
            }
        }
        self.write(SIZE, size.to_string().as_bytes())?;

        let others = self
            .folder
            .parent()
            .into_iter()
            .flat_map(fs::read_dir)
            .flatten()
            .flatten();
        for other in others.filter(|it| is_older(&it.path(), days.max(ABANDONED_AFTER))) {
            _ = fs::remove_dir_all(other.path());
        }
        Ok(())
    }
}

fn is_older(path: &Path, days: u64) -> bool {
    let modified = path.metadata().and_then(|meta| meta.modified());
    modified.is_ok_and(|time| {
        time.elapsed()
            .is_ok_and(|age| age > Duration::from_secs(days.saturating_mul(DAY)))
    })
}

/// A file as a snapshot records it, and its content.
pub(super) fn describe(root: &Path, file: &Path) -> Result<(Saved, Vec<u8>)> {
    let meta = file.symlink_metadata()?;
    let content = if meta.is_symlink() {
        file.read_link()?.into_os_string().into_encoded_bytes()
    } else {
        fs::read(file)?
    };
    let inner = file.strip_prefix(root)?;
    inner.to_str().context("its name is not UTF-8")?;
    let saved = Saved {
        path: path::with_slashes(inner),
        size: content.len() as u64,
        hash: text::exact_hash(&content),
        mode: mode(&meta),
        is_link: meta.is_symlink(),
    };
    Ok((saved, content))
}

#[cfg(unix)]
fn mode(meta: &Metadata) -> u32 {
    std::os::unix::fs::MetadataExt::mode(meta) & 0o777
}

#[cfg(not(unix))]
fn mode(_: &Metadata) -> u32 {
    0o644
}
