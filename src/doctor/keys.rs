//! Keys that Claude Code does not know.

use super::checker::Checker;
use super::document::{self, Document};
use super::finding::FindingId;
use crate::base::text;

/// Checks a key of the object at the pointer `parent`. The client keeps growing, so a key that is
/// like no known one is only noted.
pub fn check(checker: &Checker, document: &Document, parent: &str, key: &str, known: &[&str]) {
    if document::is_remark(key) || known.contains(&key) {
        return;
    }
    let site = document.locate(&format!("{parent}/{key}"));
    if let Some(meant) = typo_for(key, known) {
        let fix = format!("did you mean `{meant}`?");
        checker.report(FindingId::UnknownKey, &site, is_no_setting(key), fix);
    } else {
        let message = format!(
            "orchex does not know `{key}`; if Claude Code does not either, it does nothing"
        );
        let fix = "look it up in Claude Code's settings reference";
        checker.report(FindingId::UnrecognisedKey, &site, message, fix);
    }
}

pub fn is_no_setting(key: &str) -> String {
    format!("`{key}` is no setting: Claude Code ignores it")
}

/// The known name that is within a keystroke or two of `name`, in any case. This is stricter than
/// `spelling::nearest`, because a name that is merely similar may be a new one.
pub fn typo_for<S: AsRef<str>>(name: &str, known: impl IntoIterator<Item = S>) -> Option<String> {
    let name = text::clip(name, 100).to_lowercase();
    let distances = known.into_iter().map(|other| {
        let other = other.as_ref().to_owned();
        (
            strsim::damerau_levenshtein(&name, &other.to_lowercase()),
            other,
        )
    });
    let (distance, nearest) = distances.min()?;
    let tolerance = if nearest.len() > 5 { 2 } else { 1 };
    if distance <= tolerance {
        Some(nearest)
    } else {
        None
    }
}
