//! Scores a prompt against each agent's keywords.
//!
//! A wrong hint costs more than none, so doubt means silence.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::base::lenient::List;
use crate::base::text;

const STRONG: usize = 3;
const WEAK: usize = 1;
/// The request comes first; what follows a long prompt is mostly pasted.
const READ_LIMIT: usize = 2000;

/// `routing.yaml`.
#[derive(Default, Deserialize)]
pub struct Router {
    min_score: usize,
    min_lead: usize,
    /// Terms that mark a prompt as needing no specialist. They compete like an agent's.
    no_hint: Keywords,
    keywords: BTreeMap<String, Keywords>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Keywords {
    strong: List<String>,
    weak: List<String>,
}

#[derive(Serialize)]
pub struct Score {
    pub agent: String,
    pub points: usize,
    pub matched: Vec<String>,
}

pub struct Decision {
    pub agent: Option<String>,
    pub reason: String,
    /// The best first.
    pub scores: Vec<Score>,
}

impl Decision {
    fn no_hint(reason: impl Into<String>, scores: Vec<Score>) -> Self {
        Self {
            agent: None,
            reason: reason.into(),
            scores,
        }
    }
}

impl Router {
    pub fn decide(&self, prompt: &str) -> Decision {
        let prompt = normalize(prompt);
        if prompt.starts_with('/') || prompt.starts_with("<task-notification>") {
            let reason = "a slash command or a task notification gets no hint";
            return Decision::no_hint(reason, Vec::new());
        }

        let mut scores: Vec<Score> = self
            .keywords
            .iter()
            .map(|(agent, keywords)| keywords.score(agent, &prompt))
            .filter(|score| score.points > 0)
            .collect();
        scores.sort_by_key(|score| Reverse(score.points));

        let Some(best) = scores.first() else {
            return Decision::no_hint("no keyword matches", scores);
        };
        if let Some(doubt) = self.doubt(best, scores.get(1), &prompt) {
            return Decision::no_hint(doubt, scores);
        }
        let matched = best.matched.join("\", \"");
        Decision {
            agent: Some(best.agent.clone()),
            reason: format!("matched \"{matched}\" (score {})", best.points),
            scores,
        }
    }

    /// Why the best score is not good enough, if it is not.
    fn doubt(&self, best: &Score, second: Option<&Score>, prompt: &str) -> Option<String> {
        if best.points < self.min_score {
            return Some(format!(
                "the best, {}, scores {} of the {} needed",
                best.agent, best.points, self.min_score
            ));
        }

        let no_hint = self.no_hint.score("no hint", prompt);
        let rival = match second {
            Some(second) if second.points >= no_hint.points => second,
            _ => &no_hint,
        };
        if best.points < rival.points + self.min_lead {
            return Some(format!(
                "unsure between {} ({}) and {} ({})",
                best.agent, best.points, rival.agent, rival.points
            ));
        }
        None
    }
}

/// The start of a prompt, in lower case and with single spaces.
fn normalize(prompt: &str) -> String {
    let start = text::clip(prompt.trim(), READ_LIMIT).to_lowercase();
    start.split_whitespace().collect::<Vec<_>>().join(" ")
}

impl Keywords {
    /// A keyword scores its weight, and a point more for each term after its first.
    fn score(&self, agent: &str, prompt: &str) -> Score {
        let mut total = Score {
            agent: agent.into(),
            points: 0,
            matched: Vec::new(),
        };
        for (weight, list) in [(STRONG, &self.strong), (WEAK, &self.weak)] {
            for keyword in list.iter().map(|keyword| keyword.to_lowercase()) {
                if let Some(words) = matching_words(&keyword, prompt) {
                    total.points += weight + words.len() - 1;
                    total.matched.push(words.join(" + ").replace('*', ""));
                }
            }
        }
        total
    }
}

/// A keyword is terms joined by ` + `, which must all occur. A term is alternatives between `|`.
fn matching_words<'a>(keyword: &'a str, prompt: &str) -> Option<Vec<&'a str>> {
    let mut words = Vec::new();
    for term in keyword.split(" + ") {
        let mut alternatives = term.split('|').map(str::trim);
        words.push(alternatives.find(|word| occurs(word, prompt))?);
    }
    Some(words)
}

/// English matches as whole words, or up to a final `*`.
/// Japanese has no spaces, and matches anywhere.
pub fn occurs(word: &str, text: &str) -> bool {
    let is_open = word.ends_with('*');
    let stem = word.strip_suffix('*').unwrap_or(word);
    if stem.is_empty() {
        return false;
    }

    let is_letter = |c: char| c.is_ascii_alphanumeric() || c == '_';
    text.match_indices(stem).any(|(at, _)| {
        let starts_mid_word = stem.starts_with(is_letter) && text[..at].ends_with(is_letter);
        let ends_mid_word =
            stem.ends_with(is_letter) && text[at + stem.len()..].starts_with(is_letter);
        !starts_mid_word && (is_open || !ends_mid_word)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_word_matches_whole_unless_it_is_open_or_japanese() {
        let cases = [
            ("api", "the api.", true),
            ("api", "rapid", false),
            ("api", "api_key", false),
            ("migrat*", "a migration", true),
            ("migrat*", "emigrate", false),
            ("比較", "を比較して", true),
            ("api", "このapiを", true),
            ("*", "anything", false),
        ];
        for (word, text, expected) in cases {
            assert_eq!(occurs(word, text), expected, "{word} in {text}");
        }
    }
}
