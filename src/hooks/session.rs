//! What hooks remember, in a folder for each session id.
//!
//! A session's hooks run in parallel, so files are only created, appended to or replaced. All of it
//! serves advice and reminders, so a write that fails is dropped.
//!
//! Other tools keep their sessions in the same place, so only files with our names are deleted.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use crate::base::{disk, path, text};
use crate::project::Project;

pub const FOLDER: &str = "sessions";

/// The ending of each file that a session makes.
const ENDING: &str = ".orchex";
/// Version 0.3.0 gave its files no such ending.
const FORMER_NAMES: [&str; 10] = [
    "codex-consulted",
    "expected-route",
    "journal",
    "plan-gate",
    "planned",
    "results",
    "snapshot.md",
    "summary",
    "tmux-queue",
    "work-tree",
];

pub struct Session {
    folder: Option<PathBuf>,
}

impl Session {
    pub fn open(project: &Project, id: &str) -> Self {
        let is_safe_name = (1..=64).contains(&id.len())
            && id
                .bytes()
                .all(|byte| byte.is_ascii_alphanumeric() || byte == b'-');
        let name = if is_safe_name {
            id.to_owned()
        } else {
            text::hash(id.as_bytes())
        };
        Self {
            folder: Some(project.state(FOLDER).join(name)),
        }
    }

    /// Remembers nothing.
    pub fn none() -> Self {
        Self { folder: None }
    }

    fn create(&self, name: &str, open: impl Fn(&Path) -> io::Result<File>) -> io::Result<File> {
        let folder = self.folder.as_ref().ok_or(io::ErrorKind::Unsupported)?;
        disk::in_private_folder(folder, || open(&file_in(folder, name)))
    }

    /// Of any number of parallel calls with one key, exactly one is the first.
    pub fn first_time(&self, key: &str) -> bool {
        match self.create(&once(key), |path| File::create_new(path)) {
            Ok(_) => true,
            Err(error) => error.kind() != io::ErrorKind::AlreadyExists,
        }
    }

    /// Asks without using up the first time.
    pub fn has_come_up(&self, key: &str) -> bool {
        self.get(&once(key)).is_some()
    }

    pub fn get(&self, name: &str) -> Option<String> {
        fs::read_to_string(file_in(self.folder.as_ref()?, name)).ok()
    }

    /// Replaces the file by a rename, so that a parallel hook never reads half of it.
    pub fn put(&self, name: &str, text: &str) {
        let Some(folder) = &self.folder else { return };
        let scratch = format!("{}.tmp", std::process::id());
        let written = self
            .create(&scratch, |path| File::create(path))
            .and_then(|mut file| file.write_all(text.as_bytes()));
        if written.is_ok() {
            _ = fs::rename(file_in(folder, &scratch), file_in(folder, name));
        }
    }

    pub fn append(&self, name: &str, line: &str) {
        let file = self.create(name, |path| {
            File::options().create(true).append(true).open(path)
        });
        if let Ok(mut file) = file {
            _ = file.write_all(format!("{line}\n").as_bytes());
        }
    }

    pub fn remove(&self, name: &str) {
        if let Some(folder) = &self.folder {
            _ = fs::remove_file(file_in(folder, name));
        }
    }

    pub fn end(&self) {
        if let Some(folder) = &self.folder {
            clear(folder);
        }
    }
}

/// All that may be the folder of a session, ours or another tool's.
pub fn folders(project: &Project) -> Vec<PathBuf> {
    let Ok(entries) = fs::read_dir(project.state(FOLDER)) else {
        return Vec::new();
    };
    entries.flatten().map(|entry| entry.path()).collect()
}

/// Deletes our files in a session's folder, and the folder if that empties it. It follows no link.
pub fn clear(folder: &Path) {
    if !folder.symlink_metadata().is_ok_and(|meta| meta.is_dir()) {
        return;
    }
    let Ok(entries) = fs::read_dir(folder) else {
        return;
    };

    let mut former = Vec::new();
    let mut is_shared = false;
    for entry in entries.flatten() {
        let name = entry.file_name().to_string_lossy().into_owned();
        if !entry.file_type().is_ok_and(|kind| kind.is_file()) || path::is_local(&name) {
            is_shared = true;
        } else if name.ends_with(ENDING) || has_former_key(&name) {
            _ = fs::remove_file(entry.path());
        } else if has_former_name(&name) {
            former.push(entry.path());
        } else {
            is_shared = true;
        }
    }
    // Beside another tool's files, a `summary` or a `journal` may as well be that tool's.
    if !is_shared {
        for file in former {
            _ = fs::remove_file(file);
        }
        _ = fs::remove_dir(folder);
    }
}

/// Version 0.3.0 named some files by a hash, as in `once-HASH`.
fn has_former_key(name: &str) -> bool {
    let Some(("once" | "failures", hash)) = name.split_once('-') else {
        return false;
    };
    hash.len() == 32 && hash.bytes().all(|byte| byte.is_ascii_hexdigit())
}

fn has_former_name(name: &str) -> bool {
    let process = name.strip_suffix(".tmp");
    FORMER_NAMES.contains(&name) || process.is_some_and(|id| id.parse::<u32>().is_ok())
}

fn file_in(folder: &Path, name: &str) -> PathBuf {
    folder.join(format!("{name}{ENDING}"))
}

/// The name of the file whose existence says that `key` has come up.
fn once(key: &str) -> String {
    format!("once-{}", text::hash(key.as_bytes()))
}
