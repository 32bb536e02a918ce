//! What a newcomer reads: the examples and links of the manual, the help, and output outside a
//! terminal.

#[cfg(unix)]
mod examples;
mod first_minutes;
mod help;
mod links;
mod streams;

use std::path::{Path, PathBuf};

fn checkout(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

#[track_caller]
fn page(path: &str) -> String {
    std::fs::read_to_string(checkout(path)).expect(path)
}

/// The Markdown files in a folder and below it.
fn pages_in(folder: &str) -> Vec<PathBuf> {
    let entries = walkdir::WalkDir::new(checkout(folder)).into_iter();
    entries
        .map(|entry| entry.unwrap().into_path())
        .filter(|path| path.extension().is_some_and(|end| end == "md"))
        .collect()
}
