//! Unified diffs of text with LF line ends: reading, writing, and applying them to changed text.

mod apply;
mod merge;
mod parse;
#[cfg(test)]
mod tests;
mod write;

use std::ops::Range;

pub use apply::apply;
pub use merge::merge;
pub use parse::parse;
pub use write::{single_changes, write};

/// The part of a diff that is about one file.
pub struct Section {
    /// The new name, then the old one.
    pub names: [String; 2],
    /// Its lines in the diff, counted from 0.
    pub lines: Range<usize>,
    pub hunks: Vec<Hunk>,
}

#[derive(Clone, Default)]
pub struct Hunk {
    /// Such as `@@ -1,3 +1,4 @@`.
    pub header: String,
    /// The header's line in the diff, counted from 1.
    pub line: usize,
    /// Where `old` began in the text that the diff was made from, counted from 0.
    start: usize,
    /// The context and the removed lines, without their line ends.
    old: Vec<String>,
    changes: Vec<Change>,
    /// Whether the text ends in a line break afterwards, if the hunk changes that.
    final_break: Option<bool>,
}

/// One run of removed and added lines.
#[derive(Clone)]
struct Change {
    /// Among the hunk's old lines.
    old: Range<usize>,
    new: Vec<String>,
}

/// Where `part` occurs in `lines`.
fn occurrences(lines: &[&str], part: &[impl AsRef<str>]) -> Vec<usize> {
    let is_at = |at: &usize| starts_with(&lines[*at..], part);
    (0..=lines.len()).filter(is_at).collect()
}

fn starts_with(lines: &[impl AsRef<str>], part: &[impl AsRef<str>]) -> bool {
    let mut pairs = lines.iter().zip(part);
    part.len() <= lines.len() && pairs.all(|(line, other)| line.as_ref() == other.as_ref())
}
