//! What orchex keeps in a project beside the outputs: caches, sessions and logs.

use std::fs;
use std::path::Path;

use walkdir::WalkDir;

use super::apply::prune;
use super::{recorded, stat_cache};
use crate::base::{disk, path};
use crate::project::{Project, STATE};

pub const LOGS: &str = ".claude/logs";

/// Removes caches, sessions and logs. Backups hold the user's text, and stay.
pub fn remove(project: &Project) {
    remove_named(project, STATE, |name| {
        [stat_cache::FILE, recorded::LEDGER, "sessions"].contains(&name)
            || disk::is_scratch(name.as_ref())
    });
    remove_named(project, LOGS, |name| {
        let stem = name.strip_suffix(".jsonl");
        stem.is_some_and(|stem| stem.starts_with("events-"))
    });
}

/// Goes by name, since other tools use these folders too, and each may be a link to anywhere.
fn remove_named(project: &Project, folder: &str, is_ours: fn(&str) -> bool) {
    let folder = project.path(folder);
    if let Ok(entries) = fs::read_dir(&folder) {
        for entry in entries.flatten() {
            if entry.file_name().to_str().is_some_and(is_ours) {
                remove_tree(&entry.path());
            }
        }
    }
    prune(project, &folder);
}

/// Follows no link, and spares `*.local.*` files.
fn remove_tree(top: &Path) {
    let walk = WalkDir::new(top)
        .follow_root_links(false)
        .contents_first(true);
    for entry in walk.into_iter().flatten() {
        if path::is_local(&entry.file_name().to_string_lossy()) {
            continue;
        }
        if entry.file_type().is_dir() {
            _ = fs::remove_dir(entry.path());
        } else {
            _ = fs::remove_file(entry.path());
        }
    }
}
