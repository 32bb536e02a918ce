//! Which of the files at some places git could not give back.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::Result;
use walkdir::WalkDir;

use super::places::{Place, Places};
use crate::base::{git, path};

/// Tools make these again, whether or not git ignores them.
const DEPENDENCIES: [&str; 14] = [
    "node_modules",
    "bower_components",
    ".venv",
    "__pycache__",
    ".pytest_cache",
    ".mypy_cache",
    ".ruff_cache",
    ".tox",
    ".gradle",
    ".next",
    ".nuxt",
    ".turbo",
    ".svelte-kit",
    ".terraform",
];
/// These are taken for build output only where git ignores them, or where there is no git.
const OUTPUT: [&str; 14] = [
    "target",
    "build",
    "dist",
    "out",
    "vendor",
    "venv",
    "coverage",
    "htmlcov",
    "obj",
    "_build",
    "deps",
    "Pods",
    ".cache",
    ".parcel-cache",
];
const OWN_STATE: [&str; 2] = [".claude/state", ".claude/logs"];
/// Whole checkouts lie here, which a command at the project's root does not mean.
const WORKTREES: &str = ".claude/worktrees";
/// With more places, the whole project is listed, since a command line has a limit.
const MOST_PATHS: usize = 200;

#[derive(Clone, Copy)]
pub struct Limits {
    pub files: usize,
    pub bytes: u64,
}

/// A file or folder that git does not have as it is.
struct Found {
    path: PathBuf,
    is_ignored: bool,
}

#[derive(Default)]
struct Selection {
    files: BTreeSet<PathBuf>,
    bytes: u64,
}

pub fn is_dependency(inner: &Path) -> bool {
    OWN_STATE.iter().any(|it| inner.starts_with(it))
        || inner
            .iter()
            .any(|name| DEPENDENCIES.iter().any(|it| name == *it))
}

/// `None` if they are beyond the limits.
pub fn unrecoverable(root: &Path, places: &Places, limits: Limits) -> Result<Option<Vec<PathBuf>>> {
    let listed = by_git(root, places);
    let has_git = listed.is_some();
    let mut found = listed.unwrap_or_else(|| {
        vec![Found {
            path: root.into(),
            is_ignored: true,
        }]
    });
    found.sort_by(|one, other| one.path.cmp(&other.path));

    // A folder of data that git ignores must not make every loop ask. It is saved if there is room.
    let mut selection = Selection::default();
    let mut if_there_is_room = Vec::new();
    for place in &places.0 {
        for one in overlapping(&found, &place.start) {
            if place.is_vague && one.is_ignored && has_git {
                if_there_is_room.push((place, one));
            } else if !selection.add(root, place, one, limits)? {
                return Ok(None);
            }
        }
    }
    if_there_is_room.sort_by_cached_key(|(_, one)| one.path.is_dir());
    for (place, one) in if_there_is_room {
        // What cannot be read is left out, like what does not fit.
        _ = selection.add(root, place, one, limits);
    }
    Ok(Some(selection.files.into_iter().collect()))
}

/// What lies above `start`, at it or below it. `found` is sorted by path.
fn overlapping<'a>(found: &'a [Found], start: &Path) -> Vec<&'a Found> {
    let from = |path: &Path| &found[found.partition_point(|it| it.path.as_path() < path)..];
    let mut all = Vec::new();
    for above in start.ancestors().skip(1) {
        all.extend(from(above).iter().take_while(|it| it.path == above));
    }
    let later = from(start).iter();
    all.extend(later.take_while(|it| it.path.starts_with(start)));
    all
}

/// `None` where git cannot speak for the project. It writes nothing, not even the index.
fn by_git(root: &Path, places: &Places) -> Option<Vec<Found>> {
    let top = git::top_of(root)?;
    // Git says nothing of a path in another repository, so it is asked about that as a whole.
    let asked = places.0.iter().map(|place| {
        let inside = place
            .start
            .ancestors()
            .take_while(|it| *it != top && it.starts_with(top));
        let other = inside.filter(|it| it.join(".git").exists()).last();
        path::with_slashes(
            other
                .unwrap_or(&place.start)
                .strip_prefix(top)
                .unwrap_or(Path::new("")),
        )
    });
    let mut paths: BTreeSet<String> = asked.collect();
    if paths.len() > MOST_PATHS || paths.contains("") {
        paths.clear();
    }
    let mut question = vec![
        "--literal-pathspecs",
        "status",
        "--porcelain",
        "-z",
        "--no-renames",
        "--ignored=matching",
        "--untracked-files=all",
        "--ignore-submodules=none",
        "--",
    ];
    question.extend(paths.iter().map(String::as_str));
    let listed = git::ask(top, &question, "")?;
    let entries = listed
        .split_terminator('\0')
        .filter_map(|entry| entry.split_at_checked(3));
    let found = entries.map(|(state, path)| Found {
        path: top.join(path.trim_end_matches('/')),
        is_ignored: state == "!! ",
    });
    Some(found.collect())
}

impl Selection {
    /// Adds what lies both at the place and in what was found, which overlap.
    /// If that would be too much, it adds nothing and returns false.
    fn add(&mut self, root: &Path, place: &Place, found: &Found, limits: Limits) -> Result<bool> {
        let start = if found.path.starts_with(&place.start) {
            &found.path
        } else {
            &place.start
        };
        let is_named = place.start.is_file();
        let is_wanted = |path: &Path| {
            let inner = path.strip_prefix(root).unwrap_or(path);
            let is_output =
                found.is_ignored && inner.iter().any(|name| OUTPUT.iter().any(|it| name == *it));
            let is_checkout = place.start == root && inner.starts_with(WORKTREES);
            let is_ordinary = !is_output && !is_checkout && !is_dependency(inner);
            is_named || (is_ordinary && inner != Path::new(".git"))
        };
        // Git also lists the files that are deleted already.
        if start.symlink_metadata().is_err() {
            return Ok(true);
        }
        let (mut files, mut bytes) = (Vec::new(), self.bytes);
        let walk = WalkDir::new(start).follow_root_links(false).into_iter();
        for entry in walk.filter_entry(|entry| is_wanted(entry.path())) {
            let entry = entry?;
            let is_content = entry.file_type().is_file() || entry.file_type().is_symlink();
            if !is_content || !place.holds(entry.path()) || self.files.contains(entry.path()) {
                continue;
            }
            bytes += entry.metadata()?.len();
            if bytes > limits.bytes || self.files.len() + files.len() >= limits.files {
                return Ok(false);
            }
            files.push(entry.into_path());
        }
        self.bytes = bytes;
        self.files.extend(files);
        Ok(true)
    }
}
