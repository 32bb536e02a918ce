//! The file in which a hook leaves variables for the session's shell commands.
//!
//! The client gives each hook its own, so a script may overwrite it. The dispatcher gets only one.

use std::fs::{self, OpenOptions};
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use tempfile::{NamedTempFile, TempPath};

pub const VARIABLE: &str = "CLAUDE_ENV_FILE";

pub struct EnvFile {
    own: TempPath,
    clients: PathBuf,
}

impl EnvFile {
    /// `None` on an event for which the client offers no such file, and where no other can be made.
    pub fn for_one_script() -> Option<Self> {
        let clients = std::env::var_os(VARIABLE).filter(|path| !path.is_empty())?;
        Some(Self {
            own: NamedTempFile::new().ok()?.into_temp_path(),
            clients: clients.into(),
        })
    }

    pub fn path(&self) -> &Path {
        &self.own
    }

    /// Adds what the script has written to the client's file.
    pub fn hand_in(self) -> Result<()> {
        let mut exports = fs::read(&self.own).unwrap_or_default();
        if exports.is_empty() {
            return Ok(());
        }
        if !exports.ends_with(b"\n") {
            exports.push(b'\n');
        }
        let file = OpenOptions::new()
            .create(true)
            .append(true)
            .open(&self.clients);
        file.and_then(|mut file| file.write_all(&exports))
            .with_context(|| format!("cannot write {}", self.clients.display()))
    }
}
