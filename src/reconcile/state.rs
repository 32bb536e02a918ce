//! What orchex keeps in a project beside the outputs: caches, sessions and logs.

use std::fs;

use super::apply::prune;
use super::stat_cache;
use crate::base::disk;
use crate::hooks::session;
use crate::log;
use crate::project::{Project, STATE};

const CACHES: [&str; 3] = [stat_cache::FILE, stat_cache::BUILDS, log::inventory::CACHE];

/// Removes caches, sessions and logs. Backups hold the user's text, and stay.
///
/// It goes file by file, since other tools use these folders too.
pub fn remove(project: &Project) {
    for folder in session::folders(project) {
        session::clear(&folder);
    }
    _ = fs::remove_dir(project.state(session::FOLDER));

    if let Ok(entries) = fs::read_dir(project.path(STATE)) {
        for entry in entries.flatten() {
            let name = entry.file_name();
            if CACHES.iter().any(|cache| name == *cache) || disk::is_scratch(&name) {
                _ = fs::remove_file(entry.path());
            }
        }
    }

    for day in log::files(project) {
        if day.is_ours() {
            _ = fs::remove_file(day.path);
        }
    }
    prune(project, project.path(log::FOLDER).ancestors());
}
