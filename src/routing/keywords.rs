//! Scores a prompt against the keywords of each agent, skill and tool.
//!
//! A wrong hint costs more than none, so doubt means silence.

use std::cell::RefCell;
use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::Tool;
use super::words::{self, Rest, occurs};
use crate::base::lenient::List;
use crate::base::text;

const STRONG: usize = 3;
const WEAK: usize = 1;
const CUE: usize = 2;
/// For "the tester agent" and the like: more than keywords add up to.
const NAMED: usize = 20;
/// The request comes first; what follows a long prompt is mostly pasted.
const READ_LIMIT: usize = 2000;

/// `routing.yaml`.
#[derive(Default, Deserialize)]
pub struct Router {
    min_score: usize,
    min_lead: usize,
    /// Alternatives that keywords share, as `$name`.
    words: BTreeMap<String, List<String>>,
    /// Terms that mark a prompt as needing no specialist. They compete like an agent's.
    no_hint: Keywords,
    keywords: BTreeMap<String, Keywords>,
    skills: BTreeMap<String, Keywords>,
    /// How a user asks for each tool.
    tools: BTreeMap<String, List<String>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Keywords {
    strong: List<String>,
    weak: List<String>,
    /// Words of its field. Each counts by itself, but only where no keyword decides.
    cues: List<String>,
    /// Of a skill: it also fits whatever suits one of these agents.
    agents: List<String>,
}

#[derive(Serialize)]
pub struct Score {
    #[serde(rename = "agent")]
    pub name: String,
    pub points: usize,
    pub matched: Vec<String>,
}

/// The agent or skill that suits a prompt, or else why none does.
pub struct Choice {
    pub name: Option<String>,
    pub reason: String,
    /// The best first.
    pub scores: Vec<Score>,
}

impl Choice {
    fn none(reason: impl Into<String>, scores: Vec<Score>) -> Self {
        Self {
            name: None,
            reason: reason.into(),
            scores,
        }
    }
}

/// A prompt, as one router reads it.
pub struct Reading<'a> {
    router: &'a Router,
    /// Its start, folded and with single spaces.
    prompt: String,
    /// What each `$name` has matched, since many keywords ask.
    shared: RefCell<BTreeMap<&'a str, Option<String>>>,
}

impl Router {
    pub fn read(&self, prompt: &str) -> Reading<'_> {
        let start = text::clip(prompt.trim(), READ_LIMIT);
        let start = words::fold(&start);
        Reading {
            router: self,
            prompt: text::one_line(&start),
            shared: RefCell::default(),
        }
    }

    /// The skills that go with an agent.
    pub fn skills_of(&self, agent: &str) -> impl Iterator<Item = &String> {
        let goes_with = move |keywords: &Keywords| keywords.agents.iter().any(|it| it == agent);
        let skills = self.skills.iter();
        skills.filter(move |(_, it)| goes_with(it)).map(|it| it.0)
    }

    /// Whether the config has, anywhere, the word that stands next to a match.
    fn knows(&self, rest: &Rest) -> bool {
        let groups = self.keywords.values().chain(self.skills.values());
        groups
            .chain([&self.no_hint])
            .flat_map(|group| [&group.strong, &group.weak, &group.cues])
            .chain(self.words.values())
            .flat_map(|list| list.iter())
            .flat_map(|keyword| keyword.split(['|', ' ']))
            .any(|word| rest.adjoins(word))
    }
}

impl<'a> Reading<'a> {
    pub fn agent(&self) -> Choice {
        self.choose(
            &self.router.keywords,
            &["agent", "subagent", "エージェント"],
        )
    }

    pub fn skill(&self) -> Choice {
        self.choose(&self.router.skills, &["skill", "スキル"])
    }

    /// The tool that the user asks for, if that is just one.
    pub fn tool(&self) -> Option<Tool> {
        let mut named = Tool::all().filter(|tool| {
            let keywords = self.router.tools.get(tool.name());
            keywords.is_some_and(|list| list.iter().any(|it| self.matching_words(it).is_some()))
        });
        let first = named.next()?;
        if named.next().is_some() {
            return None;
        }
        Some(first)
    }

    /// `titles` are what a user puts after a candidate's name to ask for it.
    fn choose(&self, candidates: &BTreeMap<String, Keywords>, titles: &[&str]) -> Choice {
        if self.prompt.starts_with('/') || self.prompt.starts_with("<task-notification>") {
            let reason = "a slash command or a task notification gets no hint";
            return Choice::none(reason, Vec::new());
        }

        let mut scores = Vec::new();
        for (name, keywords) in candidates {
            let mut score = self.score(name, keywords);
            if self.asks_for(name, titles) {
                score.points += NAMED;
                score.matched.push(name.clone());
            }
            scores.push(score);
        }
        let is_open = scores.iter().all(|it| it.points < self.router.min_score);
        if is_open && self.cues(&self.router.no_hint).is_empty() {
            for (score, keywords) in scores.iter_mut().zip(candidates.values()) {
                let cues = self.cues(keywords);
                score.points += CUE * cues.len();
                score.matched.extend(cues);
            }
        }
        scores.retain(|score| score.points > 0);
        scores.sort_by_key(|score| Reverse(score.points));

        let Some(best) = scores.first() else {
            return Choice::none("no keyword matches", scores);
        };
        if let Some(doubt) = self.doubt(best, scores.get(1)) {
            return Choice::none(doubt, scores);
        }
        let matched = best.matched.join("\", \"");
        Choice {
            name: Some(best.name.clone()),
            reason: format!("matched \"{matched}\" (score {})", best.points),
            scores,
        }
    }

    fn cues(&self, keywords: &Keywords) -> Vec<String> {
        let words = keywords.cues.iter().flat_map(|line| line.split('|'));
        let found = words.filter_map(|word| self.term(word));
        let found: BTreeSet<String> = found.map(|word| word.replace(['*', '^'], "")).collect();
        found.into_iter().collect()
    }

    fn asks_for(&self, name: &str, titles: &[&str]) -> bool {
        let is_titled = |title: &&str| {
            let forms = [" ", "", "` "].map(|gap| format!("{name}{gap}{title}"));
            // `spec-reviewer agent` does not ask for an agent called `reviewer`.
            forms
                .iter()
                .any(|it| occurs(it, &self.prompt) && !self.prompt.contains(&format!("-{it}")))
        };
        self.prompt.contains(name)
            && titles.iter().any(is_titled)
            && self.term("$call_on").is_some()
    }

    /// Why the best score is not good enough, if it is not.
    fn doubt(&self, best: &Score, second: Option<&Score>) -> Option<String> {
        let router = self.router;
        if best.points < router.min_score {
            return Some(format!(
                "the best, {}, scores {} of the {} needed",
                best.name, best.points, router.min_score
            ));
        }

        let no_hint = self.score("no hint", &router.no_hint);
        let rival = match second {
            Some(second) if second.points >= no_hint.points => second,
            _ => &no_hint,
        };
        if best.points < rival.points + router.min_lead {
            return Some(format!(
                "unsure between {} ({}) and {} ({})",
                best.name, best.points, rival.name, rival.points
            ));
        }
        None
    }

    /// A keyword scores its weight, and a point more for each word that it finds after its first.
    fn score(&self, name: &str, keywords: &Keywords) -> Score {
        let mut total = Score {
            name: name.into(),
            points: 0,
            matched: Vec::new(),
        };
        for (weight, list) in [(STRONG, &keywords.strong), (WEAK, &keywords.weak)] {
            for words in list.iter().filter_map(|it| self.matching_words(it)) {
                total.points += weight + words.len() - 1;
                let matched = words.join(" + ").replace(['*', '^'], "");
                if !total.matched.contains(&matched) {
                    total.matched.push(matched);
                }
            }
        }
        total
    }

    /// A keyword is terms joined by ` + `. All must occur, but for those after a `!`: none of
    /// these may.
    fn matching_words(&self, keyword: &str) -> Option<Vec<String>> {
        let mut words = Vec::new();
        for term in keyword.split(" + ") {
            match term.trim().strip_prefix('!') {
                Some(barred) if self.term(barred).is_some() => return None,
                Some(_) => {}
                None => words.push(self.term(term)?),
            }
        }
        if words.is_empty() { None } else { Some(words) }
    }

    /// A term is alternatives between `|`. This gives the first that occurs.
    fn term(&self, term: &str) -> Option<String> {
        term.split('|').map(str::trim).find_map(|word| {
            let name = word.strip_prefix('$');
            match name.and_then(|name| self.router.words.get_key_value(name)) {
                Some((name, terms)) => self.shared_word(name, terms),
                None => self.word(word),
            }
        })
    }

    fn shared_word(&self, name: &'a str, terms: &[String]) -> Option<String> {
        if let Some(known) = self.shared.borrow().get(name) {
            return known.clone();
        }
        // A list that names itself then finds nothing there, and does not loop.
        self.shared.borrow_mut().insert(name, None);
        let found = terms.iter().find_map(|term| self.term(term));
        self.shared.borrow_mut().insert(name, found.clone());
        found
    }

    fn word(&self, word: &str) -> Option<String> {
        if self.prompt.is_ascii() && !word.is_ascii() {
            return None;
        }
        let word = words::fold(word);
        if words::occurs_apart(&word, &self.prompt, &|rest| self.router.knows(rest)) {
            return Some(word.into_owned());
        }
        None
    }
}
