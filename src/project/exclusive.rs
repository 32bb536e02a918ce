//! The OS lock that lets one orchex at a time change a project.

use std::fs::{File, TryLockError};

use anyhow::{Context, Result};

use super::Project;
use crate::base::ui;

/// Held for as long as a run reads, plans and writes. The OS releases it, however the run ends.
pub struct Exclusive {
    _file: File,
}

impl Project {
    pub fn lock(&self) -> Result<Exclusive> {
        // Locking the folder itself leaves no trace in a project where the run then fails.
        #[cfg(unix)]
        let file = File::open(&self.root);
        #[cfg(not(unix))]
        let file = {
            let name = crate::base::text::hash(self.root.as_os_str().as_encoded_bytes());
            File::create(std::env::temp_dir().join(format!("orchex-{name}.lock")))
        };
        let locked = file.and_then(|file| {
            match file.try_lock() {
                Err(TryLockError::WouldBlock) => {
                    ui::say("Waiting for another orchex in this project…");
                    file.lock()?;
                }
                other => other?,
            }
            Ok(Exclusive { _file: file })
        });
        locked.with_context(|| format!("cannot lock {}", self.root.display()))
    }
}
