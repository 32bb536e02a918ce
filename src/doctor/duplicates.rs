//! Skills or agents that say nearly the same.
//!
//! Comparing every pair would be quadratic. So each text gets a few min-hash keys, which similar
//! texts are likely to share, and is compared only with the last few texts under each key.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use super::checker::Checker;
use super::definitions::Definition;
use super::finding::FindingId;
use crate::model::item::Kind;

const PERCENT_ALIKE: usize = 75;
/// A pair that is 75% alike shares a key 99 times in 100.
const KEYS: u64 = 12;
const HASHES_IN_KEY: u64 = 4;
const COMPARED: usize = 4;
/// Shorter texts are alike by chance.
const FEWEST_PHRASES: usize = 12;

pub fn check(checker: &Checker, definitions: &[Definition]) {
    for kind in [Kind::Skill, Kind::Agent] {
        let mut earlier = Earlier::default();
        for definition in definitions.iter().filter(|one| one.kind == kind) {
            let by_text = earlier.add_text(definition);
            let by_description = earlier.add_description(definition);
            // Of two with one name, one tier hides the other.
            let (other, likeness) = match (by_text, by_description) {
                (Some(other), _) if other.name != definition.name => {
                    (other, "nearly the same text")
                }
                (_, Some(other)) if other.name != definition.name => {
                    (other, "the same description")
                }
                _ => continue,
            };
            let message = format!(
                "{likeness} as {}: the model has two {}s for one job",
                other.file.site.path,
                kind.noun()
            );
            let fix = "merge them, or make the difference plain";
            checker.report(
                FindingId::NearDuplicate,
                &definition.file.site,
                message,
                fix,
            );
        }
    }
}

/// The definitions seen so far.
#[derive(Default)]
struct Earlier<'a> {
    texts: Vec<(&'a Definition, Vec<u64>)>,
    /// For each min-hash key, indexes into `texts`.
    buckets: HashMap<u64, Vec<usize>>,
    descriptions: HashMap<String, &'a Definition>,
}

impl<'a> Earlier<'a> {
    /// Returns an earlier definition with nearly the same text.
    fn add_text(&mut self, definition: &'a Definition) -> Option<&'a Definition> {
        let phrases = phrases(definition.body());
        if phrases.len() < FEWEST_PHRASES {
            return None;
        }
        let mut candidates = Vec::new();
        for key in 0..KEYS {
            let bucket = self.buckets.entry(min_hash(&phrases, key)).or_default();
            candidates.extend(bucket.iter().rev().take(COMPARED).copied());
            bucket.push(self.texts.len());
        }
        candidates.sort_unstable();
        candidates.dedup();

        self.texts.push((definition, phrases));
        let (_, phrases) = self.texts.last()?;
        candidates
            .into_iter()
            .map(|index| &self.texts[index])
            .find(|(_, other)| percent_alike(phrases, other) >= PERCENT_ALIKE)
            .map(|(other, _)| *other)
    }

    /// Returns the first definition with this description, which may be this one.
    fn add_description(&mut self, definition: &'a Definition) -> Option<&'a Definition> {
        if !definition.is_offered() {
            return None;
        }
        let description = definition.description()?.to_lowercase();
        Some(*self.descriptions.entry(description).or_insert(definition))
    }
}

/// The hash of each run of three words, sorted. A Japanese or Chinese character counts as a word.
fn phrases(text: &str) -> Vec<u64> {
    let words = text
        .split(|c: char| !c.is_alphanumeric())
        .flat_map(|word| word.split_inclusive(|c| c >= '\u{3000}'));
    let hash = |word: &str| {
        word.bytes().fold(0, |hash, byte| {
            mix(hash ^ u64::from(byte.to_ascii_lowercase()))
        })
    };
    let words: Vec<u64> = words.map(hash).collect();
    let mut phrases: Vec<u64> = words
        .windows(3)
        .map(|run| run.iter().fold(0, |hash, word| mix(hash ^ word)))
        .collect();
    phrases.sort_unstable();
    phrases.dedup();
    phrases
}

fn mix(value: u64) -> u64 {
    let value = value.wrapping_mul(0x9e37_79b9_7f4a_7c15);
    value ^ value >> 32
}

fn min_hash(phrases: &[u64], key: u64) -> u64 {
    let mut hasher = DefaultHasher::new();
    for seed in (1..=HASHES_IN_KEY).map(|number| mix(key * HASHES_IN_KEY + number)) {
        phrases
            .iter()
            .map(|phrase| mix(phrase ^ seed))
            .min()
            .hash(&mut hasher);
    }
    hasher.finish()
}

fn percent_alike(one: &[u64], other: &[u64]) -> usize {
    let shared = one
        .iter()
        .filter(|phrase| other.binary_search(phrase).is_ok())
        .count();
    100 * shared / (one.len() + other.len() - shared).max(1)
}
