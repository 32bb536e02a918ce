//! The user's cache of git sources: one plain folder for each commit.
//!
//! A folder is filled under another name and renamed into place, so it is there whole or not at
//! all, and parallel runs need no lock. Every sync that reads it checks the lock's digest.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result, bail};
use walkdir::WalkDir;

use super::git::{self, Remote};
use super::tree::FILE_COUNT_LIMIT;
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::disk::{Fingerprint, Reader};
use crate::base::folders;
use crate::base::parallel::{self, locked};
use crate::base::{path, text};
use crate::project::Project;
use crate::project::lock::Pin;
use crate::project::salvage::LockHead;

const SCRATCH: &str = "fetch-";
const ABANDONED_AFTER: Duration = Duration::from_secs(60 * 60);
const UNUSED_AFTER: Duration = Duration::from_secs(90 * 24 * 60 * 60);
/// Ends the name of a commit's folder that also holds its submodules.
const WITH_SUBMODULES: &str = "+submodules";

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
    let Some(cache) = folders::cache() else {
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

/// The folder that holds a pin's commit.
pub fn checkout(pin: &Pin) -> Result<PathBuf> {
    Ok(with_submodules_if(folder(&pin.commit)?, pin.submodules))
}

fn with_submodules_if(folder: PathBuf, is_wanted: bool) -> PathBuf {
    let mut name = folder.into_os_string();
    if is_wanted {
        name.push(WITH_SUBMODULES);
    }
    name.into()
}

/// The folder of the commit that `path` lies in.
pub fn checkout_around(path: &Path) -> Option<PathBuf> {
    let root = path::resolve(&root().ok()?);
    Some(root.join(path.strip_prefix(&root).ok()?.iter().next()?))
}

/// Fetches a ref or commit into the cache, and returns the commit.
///
/// It always asks the remote, because a new pin takes its digest from the result, and what is
/// cached may have been tampered with.
pub fn fetch(remote: &Remote, wanted: &str) -> Result<String> {
    fetch_once(remote, wanted, false)
}

/// The same for the very folder that a pin needs.
pub fn fetch_pinned(remote: &Remote, pin: &Pin) -> Result<()> {
    fetch_once(remote, &pin.commit, pin.submodules).map(drop)
}

fn fetch_once(remote: &Remote, wanted: &str, submodules: bool) -> Result<String> {
    static FETCHED: Once<String> = Once::new();
    let question = format!("{} {wanted} {submodules}", remote.url);
    FETCHED.get(question, || fill(remote, wanted, submodules))
}

/// Replaces a folder that no longer matches its digest. If the remote cannot be reached, the folder
/// stays gone, and so its hooks are off.
pub fn repair(remote: &Remote, pin: &Pin) -> Result<()> {
    static REPAIRED: Once<()> = Once::new();
    let folder = checkout(pin)?;
    REPAIRED.get(folder.display().to_string(), || {
        _ = fs::rename(&folder, scratch()?.path().join("damaged"));
        fill(remote, &pin.commit, pin.submodules).map(drop)
    })
}

/// A folder's own time would not do: the stat cache takes a change of it for a change of the files.
fn mark_of_use(folder: &Path) -> Option<PathBuf> {
    Some(
        root()
            .ok()?
            .with_file_name("used")
            .join(folder.file_name()?),
    )
}

/// A mark that cannot be made costs at most another fetch.
pub fn note_use(folder: &Path) {
    let Some(mark) = mark_of_use(folder) else {
        return;
    };
    if is_older(&mark, ABANDONED_AFTER).unwrap_or(true) {
        _ = mark.parent().map(fs::create_dir_all);
        _ = fs::File::create(&mark).and_then(|file| file.set_modified(SystemTime::now()));
    }
}

fn is_older(path: &Path, limit: Duration) -> Option<bool> {
    let modified = path.metadata().and_then(|meta| meta.modified()).ok()?;
    Some(modified.elapsed().is_ok_and(|idle| idle > limit))
}

/// Drops the commits that nothing has read for long. An idle sync reads none, so those stay too
/// that a project of this user pins.
fn prune(scratch: &Path) -> Result<()> {
    let is_unused = |folder: &PathBuf| {
        let marked = mark_of_use(folder).and_then(|mark| is_older(&mark, UNUSED_AFTER));
        marked.or(is_older(folder, UNUSED_AFTER)) == Some(true)
    };
    let folders = fs::read_dir(root()?)?.flatten().map(|entry| entry.path());
    let mut unused: Vec<PathBuf> = folders.filter(is_unused).collect();
    if unused.is_empty() {
        return Ok(());
    }
    for project in Project::all_synced() {
        for pin in LockHead::read(&project).sources.values() {
            unused.retain(|folder| checkout(pin).ok().as_ref() != Some(folder));
        }
    }
    // Moved first, so that no run meets half a folder. They go with the scratch folder.
    for (index, folder) in unused.iter().enumerate() {
        fs::rename(folder, scratch.join(format!("unused-{index}")))?;
        _ = mark_of_use(folder).map(fs::remove_file);
    }
    Ok(())
}

/// Saves a text that is too long for the screen, and returns its file.
pub fn keep_for_reading(text: &str) -> Result<PathBuf> {
    let folder = root()?.with_file_name("consent");
    fs::create_dir_all(&folder)?;
    for old in fs::read_dir(&folder)?.flatten().map(|entry| entry.path()) {
        if is_older(&old, UNUSED_AFTER) == Some(true) {
            _ = fs::remove_file(old);
        }
    }
    let hash = text::hash(text.as_bytes());
    let file = folder.join(format!("{}.txt", &hash[hash.len() - 12..]));
    fs::write(&file, text)?;
    Ok(file)
}

fn fill(remote: &Remote, wanted: &str, submodules: bool) -> Result<String> {
    let scratch = scratch()?;
    let commit = remote
        .check_out(wanted, scratch.path())
        .with_context(|| format!("cannot fetch `{wanted}` from {}", remote.url))?;
    if submodules {
        remote.check_out_submodules(&commit, scratch.path())?;
    }
    let folder = with_submodules_if(folder(&commit)?, submodules);
    note_use(&folder);
    // The cache grows only here. What cannot be dropped costs only room.
    _ = prune(scratch.path());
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
    entry.file_name().to_string_lossy().starts_with(SCRATCH)
        && is_older(&entry.path(), ABANDONED_AFTER) == Some(true)
}

/// A hash of every path and content below a folder.
///
/// Modes are left out, and a link counts as its target's name, which is how Windows checks it out.
pub fn digest(folder: &Path, reader: &Reader) -> Result<String> {
    let mut files = Vec::new();
    for entry in WalkDir::new(folder) {
        let entry = entry?;
        if entry.file_type().is_dir() && !entry.path_is_symlink() {
            // The stat cache must notice a file that is added to this folder.
            reader.stat(entry.path())?;
        } else {
            files.push(entry);
        }
        if files.len() > FILE_COUNT_LIMIT {
            let message = format!("it holds more than the limit of {FILE_COUNT_LIMIT} files");
            bail!(Diagnostic::new(Code::Limit, message).help("name a subfolder with `--path`"));
        }
    }

    let lines = parallel::map(&files, parallel::FILES, |file| {
        let hash = if file.path_is_symlink() {
            text::hash(path::with_slashes(&file.path().read_link()?).as_bytes())
        } else if let Some(meta) = reader.stat(file.path())? {
            Fingerprint::of_file(file.path(), &meta)?.hash
        } else {
            let message = "the cache changed while it was read";
            bail!(Diagnostic::new(Code::Missing, message));
        };
        let name = path::with_slashes(file.path().strip_prefix(folder)?);
        Ok(format!("{hash} {name}"))
    });
    let mut lines = lines.into_iter().collect::<Result<Vec<_>>>()?;
    lines.sort();
    Ok(text::hash(lines.join("\n").as_bytes()))
}
