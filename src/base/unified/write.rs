//! Makes the diff between two texts.

use std::ops::Range;
use std::time::{Duration, Instant};

use similar::{Algorithm, DiffOp, DiffTag};

use super::{Change, Hunk, occurrences};

/// Lines of context. A later one is taken while a hunk would fit in more than one place.
const CONTEXTS: [usize; 4] = [3, 6, 12, 24];
/// After this, the diff is still right, but no longer the shortest.
const PATIENCE: Duration = Duration::from_secs(5);

/// With their line ends.
pub(super) fn lines(text: &str) -> Vec<&str> {
    text.split_inclusive('\n').collect()
}

pub(super) fn operations(old: &[&str], new: &[&str]) -> Vec<DiffOp> {
    let deadline = Some(Instant::now() + PATIENCE);
    similar::capture_diff_slices_deadline(Algorithm::Myers, old, new, deadline)
}

/// It is empty if the texts are equal.
pub fn write(path: &str, before: &str, after: &str) -> String {
    if before == after {
        return String::new();
    }
    let (old, new) = (lines(before), lines(after));
    let operations = operations(&old, &new);
    let mut groups = Vec::new();
    for context in CONTEXTS {
        groups = similar::group_diff_ops(operations.clone(), context);
        let mut olds = groups.iter().map(|group| span(group, DiffOp::old_range));
        if olds.all(|range| occurrences(&old, &old[range]).len() == 1) {
            break;
        }
    }

    let mut diff = vec![format!("--- a/{path}\n+++ b/{path}\n")];
    for group in groups {
        let from = extent(&span(&group, DiffOp::old_range));
        let to = extent(&span(&group, DiffOp::new_range));
        diff.push(format!("@@ -{from} +{to} @@\n"));
        for operation in group {
            let (tag, removed, added) = operation.as_tag_tuple();
            if tag == DiffTag::Equal {
                diff.extend(old[removed].iter().map(|line| marked(' ', line)));
            } else {
                diff.extend(old[removed].iter().map(|line| marked('-', line)));
                diff.extend(new[added].iter().map(|line| marked('+', line)));
            }
        }
    }
    diff.concat()
}

/// The lines that a group has on one side.
fn span(group: &[DiffOp], side: fn(&DiffOp) -> Range<usize>) -> Range<usize> {
    let mut ranges = group.iter().map(side).filter(|range| !range.is_empty());
    let first = ranges.next().unwrap_or_default();
    first.start..ranges.next_back().map_or(first.end, |last| last.end)
}

fn extent(range: &Range<usize>) -> String {
    let first = range.start + usize::from(!range.is_empty());
    format!("{first},{}", range.len())
}

fn marked(mark: char, line: &str) -> String {
    if line.ends_with('\n') {
        format!("{mark}{line}")
    } else {
        format!("{mark}{line}\n\\ No newline at end of file\n")
    }
}

/// A hunk for each run of changed lines, so that each can be applied to a text of its own.
pub fn single_changes(before: &str, after: &str) -> Vec<Hunk> {
    let old: Vec<&str> = before.split_terminator('\n').collect();
    let new: Vec<&str> = after.split_terminator('\n').collect();
    let owned = |lines: &[&str]| lines.iter().map(|line| (*line).to_owned()).collect();
    let mut hunks = Vec::new();
    for operation in operations(&old, &new) {
        let (tag, removed, added) = operation.as_tag_tuple();
        if tag == DiffTag::Equal {
            continue;
        }
        let start = removed.start.saturating_sub(CONTEXTS[0]);
        let end = old.len().min(removed.end + CONTEXTS[0]);
        hunks.push(Hunk {
            start,
            old: owned(&old[start..end]),
            changes: vec![Change {
                old: removed.start - start..removed.end - start,
                new: owned(&new[added]),
            }],
            ..Hunk::default()
        });
    }
    hunks
}
