//! Scores a prompt against each agent's keywords. A wrong hint costs more than none, so doubt means silence.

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

impl Router {
    pub fn decide(&self, prompt: &str) -> Decision {
        let silent = |reason: String, scores| Decision {
            agent: None,
            reason,
            scores,
        };
        let prompt = text::clip(prompt.trim(), READ_LIMIT)
            .to_lowercase()
            .split_whitespace()
            .collect::<Vec<_>>()
            .join(" ");
        if prompt.starts_with('/') || prompt.starts_with("<task-notification>") {
            return silent(
                "a slash command or a task notification gets no hint".into(),
                Vec::new(),
            );
        }
        let mut scores: Vec<Score> = self
            .keywords
            .iter()
            .map(|(agent, keywords)| keywords.score(agent, &prompt))
            .filter(|found| found.points > 0)
            .collect();
        scores.sort_by_key(|found| std::cmp::Reverse(found.points));
        let against = self.no_hint.score("no hint", &prompt);
        let rival = scores
            .get(1)
            .filter(|second| second.points >= against.points)
            .unwrap_or(&against);
        let reason = match scores.first() {
            None => "no keyword matches".into(),
            Some(best) if best.points < self.min_score => {
                format!(
                    "the best, {}, scores {} of the {} needed",
                    best.agent, best.points, self.min_score
                )
            }
            Some(best) if best.points < rival.points + self.min_lead => {
                format!(
                    "unsure between {} ({}) and {} ({})",
                    best.agent, best.points, rival.agent, rival.points
                )
            }
            Some(best) => {
                let reason = format!(
                    "matched \"{}\" (score {})",
                    best.matched.join("\", \""),
                    best.points
                );
                return Decision {
                    agent: Some(best.agent.clone()),
                    reason,
                    scores,
                };
            }
        };
        silent(reason, scores)
    }
}

impl Keywords {
    /// A keyword is terms joined by ` + `, which must all occur; each further term adds a point. A term is alternatives between `|`.
    fn score(&self, agent: &str, prompt: &str) -> Score {
        let mut total = Score {
            agent: agent.into(),
            points: 0,
            matched: Vec::new(),
        };
        for (weight, list) in [(STRONG, &self.strong), (WEAK, &self.weak)] {
            for keyword in list.iter().map(|keyword| keyword.to_lowercase()) {
                let terms = keyword.split(" + ").map(|term| {
                    term.split('|')
                        .map(str::trim)
                        .find(|word| occurs(word, prompt))
                });
                if let Some(found) = terms.collect::<Option<Vec<_>>>() {
                    total.points += weight + found.len() - 1;
                    total.matched.push(found.join(" + ").replace('*', ""));
                }
            }
        }
        total
    }
}

/// English matches as whole words, or up to a final `*`. Japanese has no spaces, and matches anywhere.
pub fn occurs(word: &str, text: &str) -> bool {
    let (stem, is_open) = word
        .strip_suffix('*')
        .map_or((word, false), |stem| (stem, true));
    let is_letter = |c: char| c.is_ascii_alphanumeric() || c == '_';
    let mut places = text.match_indices(stem).filter(|_| !stem.is_empty());
    places.any(|(at, _)| {
        let runs_into_start = stem.starts_with(is_letter) && text[..at].ends_with(is_letter);
        let runs_into_end =
            !is_open && stem.ends_with(is_letter) && text[at + stem.len()..].starts_with(is_letter);
        !runs_into_start && !runs_into_end
    })
}
