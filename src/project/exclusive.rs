//! The OS lock that lets one orchex at a time change a project.

use std::fs::{File, TryLockError};
use std::path::PathBuf;
use std::time::{Duration, Instant};
use std::{io, thread};

use anyhow::{Context, Result, bail};

use super::Project;
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::{path, ui};

/// Long enough for another session's sync, and short enough not to hold a session's start up.
const BRIEF_WAIT: Duration = Duration::from_secs(2);

/// Held for as long as a run reads, plans and writes. The OS releases it, however the run ends.
pub struct Exclusive {
    _file: File,
}

impl Project {
    /// Waits for as long as it takes.
    pub fn lock(&self) -> Result<Exclusive> {
        let file = self.lock_file().with_context(|| self.cannot_lock())?;
        if !try_lock(&file).with_context(|| self.cannot_lock())? {
            ui::say("Waiting for another orchex in this project…");
            file.lock().with_context(|| self.cannot_lock())?;
        }
        Ok(Exclusive { _file: file })
    }

    /// For a hook: the other orchex may be waiting for an answer that nobody gives.
    pub fn lock_briefly(&self) -> Result<Exclusive> {
        let file = self.lock_file().with_context(|| self.cannot_lock())?;
        let deadline = Instant::now() + BRIEF_WAIT;
        while !try_lock(&file).with_context(|| self.cannot_lock())? {
            if Instant::now() > deadline {
                bail!(
                    Diagnostic::new(Code::Conflict, "another orchex is at work in this project")
                        .help("run `orchex sync` once it has finished")
                );
            }
            thread::sleep(Duration::from_millis(20));
        }
        Ok(Exclusive { _file: file })
    }

    fn cannot_lock(&self) -> String {
        format!("cannot lock {}", self.root.display())
    }

    /// The folder that really holds `.claude`. That is the project's root, unless `.claude` is a
    /// link; checkouts that share one through links then take the same lock.
    fn locked_folder(&self) -> PathBuf {
        let claude = path::resolve(&self.path(".claude"));
        let holder = claude.ancestors().skip(1).find(|folder| folder.is_dir());
        holder.unwrap_or(&self.root).into()
    }

    /// Locking the folder itself leaves no trace in a project where the run then fails.
    #[cfg(unix)]
    fn lock_file(&self) -> io::Result<File> {
        File::open(self.locked_folder())
    }

    #[cfg(not(unix))]
    fn lock_file(&self) -> io::Result<File> {
        let name = crate::base::text::hash(self.locked_folder().as_os_str().as_encoded_bytes());
        File::create(std::env::temp_dir().join(format!("orchex-{name}.lock")))
    }
}

fn try_lock(file: &File) -> io::Result<bool> {
    match file.try_lock() {
        Ok(()) => Ok(true),
        Err(TryLockError::WouldBlock) => Ok(false),
        Err(TryLockError::Error(error)) => Err(error),
    }
}
