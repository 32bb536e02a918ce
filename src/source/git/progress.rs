//! Shows on a terminal that git is waiting for a remote, and how much has arrived.
//!
//! Git may ask for a password on the same terminal. So the wait is announced by a plain line, and
//! nothing is redrawn until data arrives, by when the questions are over.

use std::collections::BTreeSet;
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use walkdir::WalkDir;

use crate::base::parallel::locked;
use crate::base::ui;

const TICK: Duration = Duration::from_millis(250);

static IS_HIDDEN: AtomicBool = AtomicBool::new(false);

/// For a command that shows its own progress.
pub fn hide() {
    IS_HIDDEN.store(true, Ordering::Relaxed);
}

/// Lasts until it is dropped.
#[derive(Default)]
pub struct Progress(Option<(Sender<()>, JoinHandle<()>)>);

impl Progress {
    /// `objects` is the folder that git is about to fill, if it fills one.
    pub fn start(url: &str, objects: Option<PathBuf>) -> Self {
        static ANNOUNCED: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());
        if IS_HIDDEN.load(Ordering::Relaxed) || !io::stderr().is_terminal() {
            return Self::default();
        }
        if locked(&ANNOUNCED).insert(url.into()) {
            ui::say(format_args!("Fetching {url}"));
        }
        let Some(objects) = objects else {
            return Self::default();
        };
        let (stop, stopped) = mpsc::channel();
        let watcher = thread::Builder::new().spawn(move || watch(&objects, &stopped));
        Self(watcher.ok().map(|watcher| (stop, watcher)))
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        if let Some((stop, watcher)) = self.0.take() {
            drop(stop);
            _ = watcher.join();
        }
    }
}

fn watch(objects: &Path, stopped: &Receiver<()>) {
    let mut is_shown = false;
    while stopped.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout)
        && !IS_HIDDEN.load(Ordering::Relaxed)
    {
        let received = size_of_files(objects);
        if received > 0 {
            ui::progress(&format!("{} KiB received", received.div_ceil(1024)));
            is_shown = true;
        }
    }
    if is_shown {
        ui::progress("");
    }
}

fn size_of_files(folder: &Path) -> u64 {
    let entries = WalkDir::new(folder).into_iter().flatten();
    let files = entries.filter(|entry| entry.file_type().is_file());
    files
        .filter_map(|file| Some(file.metadata().ok()?.len()))
        .sum()
}
