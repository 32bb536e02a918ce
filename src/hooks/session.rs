//! What hooks remember, in a folder for each session id.
//!
//! A session's hooks run in parallel, so files are only created, appended to or replaced. All of it
//! serves advice and reminders, so a write that fails is dropped.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use crate::base::{disk, text};
use crate::project::Project;

pub const FOLDER: &str = "sessions";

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
        disk::in_private_folder(folder, || open(&folder.join(name)))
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
        fs::read_to_string(self.folder.as_ref()?.join(name)).ok()
    }

    /// Replaces the file by a rename, so that a parallel hook never reads half of it.
    pub fn put(&self, name: &str, text: &str) {
        let Some(folder) = &self.folder else { return };
        let scratch = format!("{}.tmp", std::process::id());
        let written = self
            .create(&scratch, |path| File::create(path))
            .and_then(|mut file| file.write_all(text.as_bytes()));
        if written.is_ok() {
            _ = fs::rename(folder.join(scratch), folder.join(name));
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
            _ = fs::remove_file(folder.join(name));
        }
    }

    pub fn end(&self) {
        if let Some(folder) = &self.folder {
            _ = fs::remove_dir_all(folder);
        }
    }
}

/// The name of the file whose existence says that `key` has come up.
fn once(key: &str) -> String {
    format!("once-{}", text::hash(key.as_bytes()))
}
