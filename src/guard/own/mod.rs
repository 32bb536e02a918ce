//! The guards that people write: the project's in `.claude/guards.yaml`, and those of packages.

mod format;
mod home;
mod index;
mod matching;
mod packaged;
mod set;
#[cfg(test)]
mod tests;

pub use format::{Check, Examples, Guard, GuardsFile, Target};
pub use home::Home;
pub use index::Subjects;
pub use matching::{covers, holds_guarded};
pub use packaged::{PackageFile, Packaged};
pub use set::{FILES, GuardSet, file};

/// An id for a suggested guard, from the first words of what it stops.
pub fn suggest_id(verb: &str, what: &str, word_limit: usize) -> String {
    let words = what
        .split(|c: char| !c.is_ascii_alphanumeric())
        .filter(|word| !word.is_empty());

    let mut parts = vec![verb];
    parts.extend(words.take(word_limit));
    parts.join("-").to_lowercase()
}
