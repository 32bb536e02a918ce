//! Skills or agents that say nearly the same.
//!
//! Comparing every pair would be quadratic. So each text gets a few min-hash keys, which similar texts are likely to
//! share, and is compared only with the last few texts under each key.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use super::Exam;
use super::definitions::Definition;
use crate::model::item::Kind;

const PERCENT_ALIKE: usize = 75;
/// A pair that is 75% alike shares a key 99 times in 100.
const KEYS: u64 = 12;
const HASHES_IN_KEY: u64 = 4;
const COMPARED: usize = 4;
/// Shorter texts are alike by chance.
const FEWEST_PHRASES: usize = 12;

pub fn check(exam: &Exam, definitions: &[Definition]) {
    for kind in [Kind::Skill, Kind::Agent] {
        let texts: Vec<_> = definitions
            .iter()
            .filter(|one| one.kind == kind)
            .map(|one| (one, phrases(one.body())))
            .collect();
        let (mut buckets, mut descriptions) = (HashMap::<u64, Vec<usize>>::new(), HashMap::new());
        for (index, (one, phrases)) in texts.iter().enumerate() {
            let mut candidates = Vec::new();
            for key in (0..KEYS).filter(|_| phrases.len() >= FEWEST_PHRASES) {
                let bucket = buckets.entry(min_hash(phrases, key)).or_default();
                candidates.extend(bucket.iter().rev().take(COMPARED).copied());
                bucket.push(index);
            }
            candidates.sort_unstable();
            candidates.dedup();
            let by_text = candidates
                .into_iter()
                .map(|other| &texts[other])
                .find(|(_, other)| percent_alike(phrases, other) >= PERCENT_ALIKE);
            let by_description = one
                .description()
                .filter(|_| one.is_offered())
                .map(|text| *descriptions.entry(text.to_lowercase()).or_insert(*one));
            let twins = [
                by_text.map(|(other, _)| (*other, "nearly the same text")),
                by_description.map(|other| (other, "the same description")),
            ];
            // Under one name, one tier hides the other.
            if let Some((other, what)) = twins
                .into_iter()
                .flatten()
                .find(|(other, _)| other.name != one.name)
            {
                let message = format!(
                    "{what} as {}: the model has two {}s for one job",
                    other.file.at.path,
                    kind.noun()
                );
                exam.report(
                    "near-duplicate",
                    &one.file.at,
                    message,
                    "merge them, or make the difference plain",
                );
            }
        }
    }
}

/// The hash of each run of three words, sorted. In Japanese and Chinese, a character counts as a word.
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
