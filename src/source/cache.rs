//! The user's cache of git sources: one plain folder for each commit.
//!
//! A folder is filled under another name and renamed into place, so it is there whole or not at
//! all, and parallel runs need no lock. Every sync that reads it checks the lock's digest.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Duration;

use anyhow::{Context, Result, bail};
use walkdir::WalkDir;

use super::git::{self, Remote};
use super::tree::FILE_COUNT_LIMIT;
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::disk::{Fingerprint, Reader};
use crate::base::parallel::locked;
use crate::base::{path, text};

const SCRATCH: &str = "fetch-";
const ABANDONED_AFTER: Duration = Duration::from_secs(60 * 60);

/// Asks each question of a remote once in a process, however many projects of a fleet have it.
pub struct Once<T>(Mutex<BTreeMap<String, Answer<T>>>);
type Answer<T> = Arc<OnceLock<Result<T, Diagnostic>>>;

impl<T: Clone> Once<T> {
    pub const fn new() -> Self {
        Self(Mutex::new(BTreeMap::new()))
    }

    pub fn get(&self, question: String, ask: impl FnOnce() -> Result<T>) -> Result<T> {
        let answer = locked(&self.0).entry(question).or_default().clone();
        answer
            .get_or_init(|| ask().map_err(Diagnostic::from))
            .clone()
            .map_err(Into::into)
    }
}

fn root() -> Result<PathBuf> {
    let Some(cache) = dirs::cache_dir() else {
        let message = "there is no home folder for the cache of git sources";
        bail!(Diagnostic::new(Code::Missing, message).help("set HOME"));
    };
    Ok(cache.join("orchex/git"))
}

pub fn holds(path: &Path) -> bool {
    root().is_ok_and(|root| path.starts_with(root))
}

pub fn folder(commit: &str) -> Result<PathBuf> {
    if !git::is_commit(commit) {
        let message = format!("`{commit}` is no commit id");
        bail!(Diagnostic::new(Code::Invalid, message).help("run `orchex update`"));
    }
    Ok(root()?.join(commit))
}

/// Fetches a ref or commit into the cache, and returns the commit.
///
/// It always asks the remote, because a new pin takes its digest from the result, and what is
/// cached may have been tampered with.
pub fn fetch(remote: &Remote, wanted: &str) -> Result<String> {
    static FETCHED: Once<String> = Once::new();
    FETCHED.get(format!("{} {wanted}", remote.url), || fill(remote, wanted))
}

/// Replaces a folder that no longer matches its digest. If the remote cannot be reached, the folder
/// stays gone, and so its hooks are off.
pub fn repair(remote: &Remote, commit: &str) -> Result<()> {
    static REPAIRED: Once<()> = Once::new();
    REPAIRED.get(commit.into(), || {
        _ = fs::rename(folder(commit)?, scratch()?.path().join("damaged"));
        fill(remote, commit).map(drop)
    })
}

fn fill(remote: &Remote, wanted: &str) -> Result<String> {
    let scratch = scratch()?;
    let commit = remote
        .check_out(wanted, scratch.path())
        .with_context(|| format!("cannot fetch `{wanted}` from {}", remote.url))?;
    let folder = folder(&commit)?;
    let fetched = scratch.path().join("tree");

    let digest_of = |folder: &Path| digest(folder, &Reader::default()).ok();
    if folder.exists() && digest_of(&folder) != digest_of(&fetched) {
        _ = fs::rename(&folder, scratch.path().join("damaged"));
    }
    // The rename fails where the folder is there already, which is as good.
    match fs::rename(fetched, &folder) {
        Err(error) if !folder.is_dir() => {
            Err(error).with_context(|| format!("cannot fill {}", folder.display()))
        }
        _ => Ok(commit),
    }
}

/// A new scratch folder, after sweeping those that killed fetches have left.
fn scratch() -> Result<tempfile::TempDir> {
    let root = root()?;
    if let Ok(entries) = fs::read_dir(&root) {
        for entry in entries.flatten().filter(is_abandoned) {
            _ = fs::remove_dir_all(entry.path());
        }
    }
    fs::create_dir_all(&root)
        .and_then(|()| tempfile::Builder::new().prefix(SCRATCH).tempdir_in(&root))
        .with_context(|| format!("cannot write to the cache {}", root.display()))
}

fn is_abandoned(entry: &fs::DirEntry) -> bool {
    if !entry.file_name().to_string_lossy().starts_with(SCRATCH) {
        return false;
    }
    let modified = entry.metadata().and_then(|meta| meta.modified());
    modified.is_ok_and(|time| time.elapsed().is_ok_and(|idle| idle > ABANDONED_AFTER))
}

/// A hash of every path and content below a folder.
///
/// Modes are left out, and a link counts as its target's name, which is how Windows checks it out.
pub fn digest(folder: &Path, reader: &Reader) -> Result<String> {
    let mut lines = Vec::new();
    for entry in WalkDir::new(folder) {
        let entry = entry?;
        let hash = if entry.path_is_symlink() {
            text::hash(path::with_slashes(&entry.path().read_link()?).as_bytes())
        } else if entry.file_type().is_dir() {
            // The stat cache must notice a file that is added to this folder.
            reader.stat(entry.path())?;
            continue;
        } else if let Some(meta) = reader.stat(entry.path())? {
            Fingerprint::of_file(entry.path(), &meta)?.hash
        } else {
            bail!(Diagnostic::new(
                Code::Missing,
                "the cache changed while it was read"
            ));
        };

        let name = path::with_slashes(entry.path().strip_prefix(folder)?);
        lines.push(format!("{hash} {name}"));
        if lines.len() > FILE_COUNT_LIMIT {
            let message = format!("it holds more than the limit of {FILE_COUNT_LIMIT} files");
            bail!(Diagnostic::new(Code::Limit, message).help("name a subfolder with `--path`"));
        }
    }
    lines.sort();
    Ok(text::hash(lines.join("\n").as_bytes()))
}
