//! The least that a sync by mtime can do: stat each path that stdin lists.

use std::{fs, io};

fn main() -> io::Result<()> {
    for path in io::read_to_string(io::stdin())?.lines() {
        fs::metadata(path)?;
    }
    Ok(())
}
