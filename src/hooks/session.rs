//! What hooks remember, in a folder for each session id. A session's hooks run in parallel, so files are only
//! created, appended to or replaced. It is all advice and reminders: a write that fails is dropped.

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
        let is_plain = (1..=64).contains(&id.len())
            && id
                .bytes()
                .all(|byte| byte.is_ascii_alphanumeric() || byte == b'-');
        Self {
            folder: Some(project.state(FOLDER).join(if is_plain {
                id.into()
            } else {
                text::hash(id.as_bytes())
            })),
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
        let created = self.create(&once(key), |path| File::create_new(path));
        created.map_or_else(
            |error| error.kind() != io::ErrorKind::AlreadyExists,
            |_| true,
        )
    }

    /// Asks without using up the first time.
    pub fn has_come_up(&self, key: &str) -> bool {
        self.get(&once(key)).is_some()
    }

    pub fn get(&self, name: &str) -> Option<String> {
        fs::read_to_string(self.folder.as_ref()?.join(name)).ok()
    }

    /// By rename, so that a parallel hook never reads half of it.
    pub fn put(&self, name: &str, text: &str) {
        let Some(folder) = &self.folder else { return };
        let scratch = format!("{}.tmp", std::process::id());
        let written = self
            .create(&scratch, |path| File::create(path))
            .and_then(|mut file| file.write_all(text.as_bytes()));
        _ = written.and_then(|()| fs::rename(folder.join(scratch), folder.join(name)));
    }

    pub fn append(&self, name: &str, line: &str) {
        let file = self.create(name, |path| {
            File::options().create(true).append(true).open(path)
        });
        _ = file.and_then(|mut file| file.write_all(format!("{line}\n").as_bytes()));
    }

    pub fn remove(&self, name: &str) {
        self.folder
            .iter()
            .for_each(|folder| _ = fs::remove_file(folder.join(name)));
    }

    pub fn end(&self) {
        self.folder
            .iter()
            .for_each(|folder| _ = fs::remove_dir_all(folder));
    }

    pub fn note_edit(&self, file: &str, lines: usize) {
        self.append("journal", &format!("{lines}\t{file}"));
    }

    /// Draws a line under the edits so far: they are `tested`, `reviewed` or `checked`.
    pub fn note_milestone(&self, name: &str) {
        self.append("journal", name);
    }

    pub fn journal(&self) -> Journal {
        Journal(self.get("journal").unwrap_or_default())
    }
}

fn once(key: &str) -> String {
    format!("once-{}", text::hash(key.as_bytes()))
}

pub struct Journal(String);

/// The edits since a milestone.
#[derive(Default)]
pub struct Stretch<'a> {
    /// Each once, the latest first, and at most 100.
    pub files: Vec<&'a str>,
    pub lines: usize,
    /// Differs from one stretch to the next.
    pub id: usize,
}

impl Journal {
    /// An empty milestone means the start of the session.
    pub fn since(&self, milestone: &str, counts: impl Fn(&str) -> bool) -> Stretch<'_> {
        let id = self
            .0
            .rfind(&format!("\n{milestone}\n"))
            .map_or(0, |at| at + 1);
        let mut stretch = Stretch {
            id,
            ..Stretch::default()
        };
        // Only the recent past matters, however long the session has been.
        let edits = self.0[id..]
            .lines()
            .rev()
            .take(500)
            .filter_map(|line| line.split_once('\t'));
        for (lines, file) in edits.filter(|(_, file)| counts(file)) {
            stretch.lines += lines.parse().unwrap_or(0);
            if stretch.files.len() < 100 && !stretch.files.contains(&file) {
                stretch.files.push(file);
            }
        }
        stretch
    }

    pub fn files(&self) -> Vec<&str> {
        self.since("", |_| true).files
    }
}
