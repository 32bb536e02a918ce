//! The user's cache of git sources: one plain folder for each commit.
//!
//! A folder is filled under another name and renamed into place, so it is there whole or not at all, and parallel runs
//! need no lock. Its content is held against the lock's digest on every sync that reads it.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail, ensure};
use walkdir::WalkDir;

use super::git::{self, Remote};
use crate::base::disk::{FILE_LIMIT, Reader};
use crate::base::parallel::locked;
use crate::base::{path, text};

const SCRATCH: &str = "fetch-";
const ABANDONED_AFTER: Duration = Duration::from_secs(60 * 60);

/// Asks each question of a remote once in a process, however many projects of a fleet have it.
pub struct Once<T>(Mutex<BTreeMap<String, Answer<T>>>);
type Answer<T> = Arc<OnceLock<Result<T, String>>>;

impl<T: Clone> Once<T> {
    pub const fn new() -> Self {
        Self(Mutex::new(BTreeMap::new()))
    }

    pub fn get(&self, question: String, ask: impl FnOnce() -> Result<T>) -> Result<T> {
        let answer = locked(&self.0).entry(question).or_default().clone();
        answer
            .get_or_init(|| ask().map_err(|error| format!("{error:#}")))
            .clone()
            .map_err(|error| anyhow!(error))
    }
}

fn root() -> Result<PathBuf> {
    Ok(dirs::cache_dir()
        .context("there is no home folder for the cache of git sources; set HOME")?
        .join("orchex/git"))
}

pub fn folder(commit: &str) -> Result<PathBuf> {
    ensure!(
        git::is_commit(commit),
        "`{commit}` is no commit id; run `orchex update`"
    );
    Ok(root()?.join(commit))
}

/// Fetches a ref or commit into the cache, and returns the commit. It always asks the remote: a new pin takes its digest
/// from the result, and what is cached may have been tampered with.
pub fn fetch(remote: &Remote, wanted: &str) -> Result<String> {
    static FETCHED: Once<String> = Once::new();
    FETCHED.get(format!("{} {wanted}", remote.url), || fill(remote, wanted))
}

/// Replaces a folder that no longer matches its digest. Without the remote it stays gone, so its hooks are off.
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
    let is_other = |there: &Path| {
        digest(there, &Reader::default()).ok()
            != digest(&scratch.path().join("tree"), &Reader::default()).ok()
    };
    if folder.exists() && is_other(&folder) {
        _ = fs::rename(&folder, scratch.path().join("damaged"));
    }
    match fs::rename(scratch.path().join("tree"), &folder) {
        Err(error) if !folder.is_dir() => {
            Err(error).with_context(|| format!("cannot fill {}", folder.display()))
        }
        _ => Ok(commit),
    }
}

/// A new scratch folder, after sweeping those that killed fetches have left.
fn scratch() -> Result<tempfile::TempDir> {
    let root = root()?;
    for entry in fs::read_dir(&root).into_iter().flatten().flatten() {
        let idle = entry
            .metadata()
            .and_then(|meta| meta.modified())
            .ok()
            .and_then(|time| time.elapsed().ok());
        if entry.file_name().to_string_lossy().starts_with(SCRATCH)
            && idle.is_some_and(|idle| idle > ABANDONED_AFTER)
        {
            _ = fs::remove_dir_all(entry.path());
        }
    }
    let made = fs::create_dir_all(&root)
        .and_then(|()| tempfile::Builder::new().prefix(SCRATCH).tempdir_in(&root));
    made.with_context(|| format!("cannot write to the cache {}", root.display()))
}

/// Over every path and content below a folder. Modes are left out, and a link counts as its target's name, which is how
/// Windows checks it out.
pub fn digest(folder: &Path, reader: &Reader) -> Result<String> {
    let mut lines = Vec::new();
    for entry in WalkDir::new(folder) {
        let entry = entry?;
        let hash = if entry.path_is_symlink() {
            text::hash(path::with_slashes(&entry.path().read_link()?).as_bytes())
        } else if entry.file_type().is_dir() {
            reader.stat(entry.path())?;
            continue;
        } else {
            text::hash(
                &reader
                    .blob(entry.path(), FILE_LIMIT)?
                    .context("the cache changed while it was read")?
                    .bytes,
            )
        };
        lines.push(format!(
            "{hash} {}",
            path::with_slashes(entry.path().strip_prefix(folder)?)
        ));
        if lines.len() > super::tree::FILE_COUNT_LIMIT {
            bail!(
                "it holds more than the limit of {} files; name a subfolder with `--path`",
                super::tree::FILE_COUNT_LIMIT
            );
        }
    }
    lines.sort();
    Ok(text::hash(lines.join("\n").as_bytes()))
}
