//! Finds the name that a mistyped one was meant to be.

use super::text;

/// From 0 for nothing in common to 1 for the same name.
const LEAST_LIKENESS: f64 = 0.5;
/// One name inside the other counts as just alike enough, however their lengths differ.
const LIKENESS_OF_A_PART: f64 = 0.55;

pub fn nearest<S: AsRef<str>>(name: &str, known: impl IntoIterator<Item = S>) -> Option<S> {
    let name = text::clip(name, 100).to_lowercase();
    known
        .into_iter()
        .map(|other| (likeness(&name, &other.as_ref().to_lowercase()), other))
        .filter(|(score, _)| *score >= LEAST_LIKENESS)
        .min_by(|(a, _), (b, _)| b.total_cmp(a))
        .map(|(_, other)| other)
}

fn likeness(name: &str, other: &str) -> f64 {
    let by_edits = strsim::normalized_damerau_levenshtein(name, other);
    let is_part =
        name.len() > 2 && other.len() > 2 && (other.contains(name) || name.contains(other));
    if is_part {
        by_edits.max(LIKENESS_OF_A_PART)
    } else {
        by_edits
    }
}
