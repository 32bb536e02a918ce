//! What a newcomer reads: the tutorial, the links of the manual, the help, and output outside a
//! terminal.

mod first_minutes;
mod help;
mod links;
mod streams;
#[cfg(unix)]
mod tutorial;

use std::path::{Path, PathBuf};

fn checkout(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

#[track_caller]
fn page(path: &str) -> String {
    std::fs::read_to_string(checkout(path)).expect(path)
}
