//! Copies of the files that a command was about to destroy, and that git could not give back.

mod places;
mod restore;
mod select;
mod store;

use std::path::Path;

use anyhow::Result;
use serde::Deserialize;

pub use places::Places;
pub use restore::{Restoration, restore};
use select::Limits;
pub use store::{Snapshot, Store};

/// `snapshots` in the config of `guardrails`.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Config {
    pub snapshots: Settings,
}

#[derive(Deserialize)]
#[serde(default)]
pub struct Settings {
    pub enabled: bool,
    /// Of one snapshot.
    pub max_mb: u64,
    pub max_files: usize,
    /// Of all snapshots of a project.
    pub keep_days: u64,
    pub keep_mb: u64,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            enabled: true,
            max_mb: 100,
            max_files: 5000,
            keep_days: 14,
            keep_mb: 1000,
        }
    }
}

pub enum Outcome {
    /// Also where there was nothing to save.
    Saved,
    TooMuch,
}

fn bytes(megabytes: u64) -> u64 {
    megabytes.saturating_mul(1_000_000)
}

pub fn take(root: &Path, places: &Places, command: &str, settings: &Settings) -> Result<Outcome> {
    if !settings.enabled {
        return Ok(Outcome::Saved);
    }
    let limits = Limits {
        files: settings.max_files,
        bytes: bytes(settings.max_mb),
    };
    let Some(files) = select::unrecoverable(root, places, limits)? else {
        return Ok(Outcome::TooMuch);
    };
    if !files.is_empty() {
        let store = Store::of(root)?;
        let _lock = store.lock()?;
        store.save(&files, command, false)?;
        store.expire(settings.keep_days, bytes(settings.keep_mb))?;
    }
    Ok(Outcome::Saved)
}
