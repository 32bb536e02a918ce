//! The files that a tool call would change.

use std::path::{Path, PathBuf};

use crate::base::path::{self, RelPath};
use crate::guard::protected::Change;
use crate::guard::shell::{self, Simple};
use crate::model::event::Event;

/// How many paths with a star are looked up on disk in one call.
const STAR_LIMIT: usize = 8;

#[derive(PartialEq)]
pub struct Touched {
    pub path: RelPath,
    pub change: Change,
}

impl Touched {
    pub fn is_removed(&self) -> bool {
        self.change == Change::Removal
    }
}

/// What lies below `root`, both by the name that is given and by where a symlink leads.
pub fn below(root: &Path, event: &Event, commands: &[Simple]) -> Vec<Touched> {
    let mut paths = named_paths(root, event, commands);
    paths.extend(star_matches(root, &paths));

    let mut touched = Vec::new();
    for (given, change) in paths {
        for spelling in [path::resolve(&given), given] {
            if let Ok(path) = RelPath::below(root, &spelling) {
                touched.push(Touched { path, change });
            }
        }
    }
    touched.dedup();
    touched
}

fn named_paths(root: &Path, event: &Event, commands: &[Simple]) -> Vec<(PathBuf, Change)> {
    let mut paths = Vec::new();
    if let Some(file) = event.edited_file() {
        paths.push((file, Change::Write));
    }
    for command in commands {
        for path in command.written() {
            paths.push((path, Change::Write));
        }
        for path in command.removed().into_iter().chain(command.reverted()) {
            // The root has no relative path, so what it holds stands for it.
            if path == root {
                paths.push((root.join("*"), Change::Removal));
                paths.push((root.join(".claude"), Change::Removal));
            }
            // Only some of a folder's files go here, and not the folder with all in it.
            let change = if path.ends_with(shell::SOME_FILE) {
                Change::Write
            } else {
                Change::Removal
            };
            paths.push((path, change));
        }
    }
    paths
}

fn star_matches(root: &Path, paths: &[(PathBuf, Change)]) -> Vec<(PathBuf, Change)> {
    let patterns = paths
        .iter()
        .filter(|(path, _)| path.starts_with(root) && path.to_string_lossy().contains('*'));

    let mut matches = Vec::new();
    for (pattern, change) in patterns.take(STAR_LIMIT) {
        for path in path::expand_stars(pattern) {
            matches.push((path, *change));
        }
    }
    matches
}
