//! Finds the place of each change in a text that may have changed since the diff was made.

use std::cmp::Reverse;
use std::ops::Range;

use super::{Change, Hunk, occurrences, starts_with};

/// How many lines on each side of a change can say where it belongs.
const CONTEXT: usize = 3;

/// Applies all hunks, or returns the first that has no certain place. A change that the text has
/// already is not made twice.
pub fn apply<'h>(text: &str, hunks: &'h [Hunk]) -> Result<String, &'h Hunk> {
    let lines: Vec<&str> = text.split_terminator('\n').collect();
    let mut ends_in_break = text.is_empty() || text.ends_with('\n');
    let mut placed: Vec<(Range<usize>, &Change, &Hunk)> = Vec::new();

    for hunk in hunks {
        let exact = exact_place(&lines, hunk);
        if exact.is_none() && is_applied(&lines, hunk) {
            continue;
        }
        for change in &hunk.changes {
            let at = match exact {
                Some(start) => start + change.old.start,
                None => loose_place(&lines, hunk, change).ok_or(hunk)?,
            };
            let range = at..at + change.old.len();
            if range.end == lines.len() {
                ends_in_break = hunk.final_break.unwrap_or(ends_in_break);
            }
            if !is_added_already(&lines, at, hunk, change, exact.is_some()) {
                placed.push((range, change, hunk));
            }
        }
    }

    placed.sort_by_key(|(range, ..)| (range.start, range.end));
    let mut result: Vec<&str> = Vec::new();
    let mut done = 0;
    for (range, change, hunk) in placed {
        result.extend(lines.get(done..range.start).ok_or(hunk)?);
        result.extend(change.new.iter().map(String::as_str));
        done = range.end;
    }
    result.extend(&lines[done..]);
    let has_end = ends_in_break && !result.is_empty();
    Ok(result.join("\n") + if has_end { "\n" } else { "" })
}

/// Where all of the hunk's old lines are. Among several places, only the one that it names counts.
fn exact_place(lines: &[&str], hunk: &Hunk) -> Option<usize> {
    match occurrences(lines, &hunk.old)[..] {
        [only] => Some(only),
        ref several => several.iter().copied().find(|at| *at == hunk.start),
    }
}

/// Where one change belongs, going by as much of its context as is still there.
fn loose_place(lines: &[&str], hunk: &Hunk, change: &Change) -> Option<usize> {
    if has_wide_context(hunk) {
        return None;
    }
    let Range { start, end } = change.old;
    let first = start.saturating_sub(CONTEXT);
    let last = hunk.old.len().min(end + CONTEXT);
    let mut windows: Vec<Range<usize>> = (first..=start)
        .flat_map(|from| (end..=last).map(move |to| from..to))
        .collect();
    windows.sort_by_key(|window| Reverse(window.len()));

    // Empty lines and fences are everywhere, and so say nothing of a place.
    let has_words = |range: Range<usize>| {
        let mut lines = hunk.old[range].iter();
        lines.any(|line| line.contains(char::is_alphanumeric))
    };
    for window in windows {
        let is_framed = (window.start < start || start == 0) && (end < window.end || end == last);
        let is_telling = has_words(window.start..start)
            || has_words(end..window.end)
            || (is_framed && has_words(start..end));
        if !is_telling {
            continue;
        }
        match occurrences(lines, &hunk.old[window.clone()])[..] {
            [] => {}
            [only] => return Some(only + start - window.start),
            _ => return None,
        }
    }
    None
}

/// A diff gets more context where the usual would fit elsewhere too, so less of it is no guide.
fn has_wide_context(hunk: &Hunk) -> bool {
    let before = hunk.changes.first().map_or(0, |change| change.old.start);
    let end = hunk.changes.last().map_or(0, |change| change.old.end);
    before > CONTEXT || hunk.old.len() - end > CONTEXT
}

/// Whether the text has the hunk's result, with all of its context.
fn is_applied(lines: &[&str], hunk: &Hunk) -> bool {
    let mut result = hunk.old.clone();
    for change in hunk.changes.iter().rev() {
        result.splice(change.old.clone(), change.new.iter().cloned());
    }
    // What is left of a removal at an edge is also there if the removed lines were only reworded.
    let is_open = |change: &Change| {
        change.new.is_empty() && (change.old.start == 0 || change.old.end == hunk.old.len())
    };
    !hunk.changes.iter().any(is_open) && occurrences(lines, &result).len() == 1
}

/// Whether lines that the change only adds are at its place, and were not when the diff was made.
///
/// Where the whole hunk fits, they cannot have come in on a side that has its full context. Equal
/// lines there are the ones that the change repeats.
fn is_added_already(lines: &[&str], at: usize, hunk: &Hunk, change: &Change, fits: bool) -> bool {
    let may_precede = !fits || change.old.start < CONTEXT;
    let may_follow = !fits || hunk.old.len() - change.old.end < CONTEXT;
    let is_beside = |lines: &[&str], at: usize| {
        let before = at.saturating_sub(change.new.len());
        (may_follow && starts_with(&lines[at..], &change.new))
            || (may_precede && starts_with(&lines[before..at], &change.new))
    };
    let old: Vec<&str> = hunk.old.iter().map(String::as_str).collect();
    change.old.is_empty() && is_beside(lines, at) && !is_beside(&old, change.old.start)
}
