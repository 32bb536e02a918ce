//! The project's own guards, from `.claude/guards.yaml`.

mod format;
mod matching;
mod set;
#[cfg(test)]
mod tests;

pub use format::{Check, Examples, Guard, GuardsFile, Target};
pub use matching::{covers, holds_guarded};
pub use set::{GuardSet, file};

/// An id for a suggested guard, from the first words of what it stops.
pub fn suggest_id(verb: &str, what: &str, word_limit: usize) -> String {
    let words = what
        .split(|c: char| !c.is_ascii_alphanumeric())
        .filter(|word| !word.is_empty());

    let mut parts = vec![verb];
    parts.extend(words.take(word_limit));
    parts.join("-").to_lowercase()
}
