//! The least that a check by content can do: read each file that stdin lists.

use std::{fs, hint, io};

fn main() -> io::Result<()> {
    for path in io::read_to_string(io::stdin())?.lines() {
        hint::black_box(fs::read(path)?);
    }
    Ok(())
}
