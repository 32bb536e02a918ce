//! Tells whether a project's files have changed, where no edit tool has said so.

use std::fmt::Write;
use std::path::Path;
use std::time::{Duration, Instant};

use walkdir::WalkDir;

use crate::base::disk::Stamp;
use crate::base::{git, text};

/// The client waits for this before a tool call, and lets the tool run if it waits too long.
const TIME_LIMIT: Duration = Duration::from_secs(6);
/// Leaves time to look at the files without git.
const GIT_TIME_LIMIT: Duration = Duration::from_secs(3);
/// How git's list of the index starts the line of a submodule, after the tag.
const SUBMODULE_MODE: &str = "160000 ";
/// Hooks write their own state and logs there.
const HARNESS: &str = ".claude";

/// When the fingerprints of one call must be done, if they start now.
pub fn deadline() -> Instant {
    Instant::now() + TIME_LIMIT
}

/// A hash that changes when a file below `root` does, apart from those that git ignores.
/// `None` if that cannot be found out in time.
pub fn fingerprint(root: &Path, deadline: Instant) -> Option<String> {
    Survey { deadline }.folder(root)
}

struct Survey {
    deadline: Instant,
}

impl Survey {
    fn folder(&self, folder: &Path) -> Option<String> {
        let state = self.by_git(folder).or_else(|| self.by_walking(folder))?;
        Some(text::hash(state.as_bytes()))
    }

    /// `None` where git cannot speak for the folder.
    fn by_git(&self, folder: &Path) -> Option<String> {
        let listed = self.list(folder, &["-t", "--stage", "--modified", "--others"])?;
        let ignored = self.list(folder, &["--others", "--ignored", "--directory"])?;
        // A repository further up may ignore the whole folder.
        if ignored.starts_with("./\0") {
            return None;
        }

        // There is no HEAD before the first commit.
        let mut state = self.git(folder, &["rev-parse", "HEAD"]).unwrap_or_default();
        for line in listed.split_terminator('\0') {
            state += &self.listed_entry(folder, line)?;
        }
        for name in ignored.split_terminator('\0') {
            if name.ends_with('/') && !is_harness(name) {
                state += &self.repositories_in(&folder.join(name))?;
            }
        }
        Some(state)
    }

    /// A line is `? NAME` for what is untracked, and otherwise `TAG MODE OBJECT STAGE<tab>NAME`.
    /// A file that differs from the index has a line with the tag `C`.
    fn listed_entry(&self, folder: &Path, line: &str) -> Option<String> {
        let (tag, rest) = line.split_once(' ')?;
        let (indexed, name) = match tag {
            "?" => ("", rest),
            _ => rest.split_once('\t')?,
        };
        if is_harness(name) {
            return Some(String::new());
        }

        let path = folder.join(name);
        // git does not look into another repository, and lists only its folder.
        let is_repository = name.ends_with('/') || indexed.starts_with(SUBMODULE_MODE);
        let on_disk = if is_repository && path.join(".git").exists() {
            self.folder(&path)?
        } else if is_repository {
            self.by_walking(&path)?
        } else if matches!(tag, "?" | "C") {
            stamp(&path)
        } else {
            String::new()
        };
        Some(format!("{line}\0{on_disk}\0"))
    }

    /// A project often ignores the repositories that it holds, or the folder that has them all.
    fn repositories_in(&self, ignored: &Path) -> Option<String> {
        let mut state = String::new();
        let near = WalkDir::new(ignored).max_depth(1).sort_by_file_name();
        for entry in near.into_iter().flatten() {
            if entry.file_type().is_dir() && entry.path().join(".git").exists() {
                state += &self.folder(entry.path())?;
            }
        }
        Some(state)
    }

    fn by_walking(&self, folder: &Path) -> Option<String> {
        let entries = WalkDir::new(folder).min_depth(1).sort_by_file_name();
        let entries = entries
            .into_iter()
            .filter_entry(|entry| entry.file_name() != ".git" && entry.file_name() != HARNESS);

        let mut state = String::new();
        for entry in entries.flatten() {
            self.time_left()?;
            if !entry.file_type().is_dir() {
                let path = entry.path();
                _ = write!(state, "{}\0{}\0", path.display(), stamp(path));
            }
        }
        Some(state)
    }

    fn list(&self, folder: &Path, options: &[&str]) -> Option<String> {
        let arguments = [&["ls-files", "-z", "--exclude-standard"], options].concat();
        self.git(folder, &arguments)
    }

    /// An answer with a name that is not Unicode would hide files.
    fn git(&self, folder: &Path, arguments: &[&str]) -> Option<String> {
        let limit = self.time_left()?.min(GIT_TIME_LIMIT);
        let answer = git::ask_within(folder, arguments, "", limit);
        answer.filter(|answer| !answer.contains(char::REPLACEMENT_CHARACTER))
    }

    fn time_left(&self) -> Option<Duration> {
        self.deadline.checked_duration_since(Instant::now())
    }
}

fn is_harness(name: &str) -> bool {
    Path::new(name).starts_with(HARNESS)
}

/// The time of the last change of any kind also shows a file that was given its old time back.
fn stamp(path: &Path) -> String {
    let meta = path.symlink_metadata();
    let stamp = meta.map(|meta| Stamp::of(&meta)).unwrap_or_default();
    format!("{} {} {}", stamp.size, stamp.modified, stamp.changed)
}
