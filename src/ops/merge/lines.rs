//! Merges of text, line by line.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use similar::{Algorithm, DiffTag};

use crate::base::conflict;

/// What to do where both sides add lines at the same place.
#[derive(Clone, Copy, PartialEq)]
pub enum Additions {
    KeepBoth,
    Clash,
}

/// `None` where the sides changed the same lines. Unlike git, it merges changes that only touch.
pub fn merge(texts: [&str; 3], additions: Additions) -> Option<String> {
    let [base, ours, theirs] = texts.map(|text| text.split_inclusive('\n').collect::<Vec<_>>());
    let mut edits = edits_of(&base, &ours);
    edits.extend(edits_of(&base, &theirs));
    edits.sort_by_key(|(old, _)| (old.start, old.end));
    edits.dedup();

    let mut merged = String::new();
    let mut previous: Option<Range<usize>> = None;
    for (old, new) in edits {
        let done = previous.as_ref().map_or(0, |previous| previous.end);
        let is_same_place = previous.as_ref() == Some(&old);
        if old.start < done || (is_same_place && additions == Additions::Clash) {
            return None;
        }
        merged.extend(base[done..old.start].iter().copied());
        if !merged.is_empty() && !merged.ends_with('\n') {
            merged.push('\n');
        }
        merged += &new;
        previous = Some(old);
    }
    let done = previous.map_or(0, |previous| previous.end);
    merged.extend(base[done..].iter().copied());
    Some(merged)
}

/// The lines of `base` that `side` replaces, and what it puts there.
fn edits_of(base: &[&str], side: &[&str]) -> Vec<(Range<usize>, String)> {
    let mut edits = Vec::new();
    let mut at = 0;
    for step in similar::capture_diff_slices(Algorithm::Myers, base, side) {
        let old = at..at + step.old_range().len();
        at = old.end;
        if step.tag() != DiffTag::Equal {
            edits.push((old, side[step.new_range()].concat()));
        }
    }
    edits
}

/// Whether `text` is only what git makes of the base and the two sides, with or without markers.
///
/// Git keeps a shared line between any two changes. So on either side of the markers, each line
/// follows one that it follows in ours or theirs, and no line that both have kept is missing.
pub fn is_gits_work(text: &str, versions: [&str; 3]) -> bool {
    let [base, ours, theirs] = versions.map(counts);
    let known: HashSet<_> = versions[1..].iter().flat_map(|side| pairs(side)).collect();
    conflict::sides(text).iter().all(|view| {
        let found = counts(view);
        let is_whole = ours.iter().all(|(line, &in_ours)| {
            let [in_base, in_theirs, in_view] =
                [&base, &theirs, &found].map(|counts| counts.get(line).copied().unwrap_or(0));
            let kept = (in_ours + in_theirs).saturating_sub(in_base);
            in_view >= kept.min(in_ours).min(in_theirs)
        });
        is_whole && pairs(view).all(|pair| known.contains(&pair))
    })
}

fn counts(text: &str) -> HashMap<&str, usize> {
    let mut counts = HashMap::new();
    for line in text.lines() {
        *counts.entry(line).or_default() += 1;
    }
    counts
}

/// Each line with the next. `None` stands for the start and the end.
fn pairs(text: &str) -> impl Iterator<Item = (Option<&str>, Option<&str>)> {
    let lines = || text.lines().map(Some);
    [None].into_iter().chain(lines()).zip(lines().chain([None]))
}
