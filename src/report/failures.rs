//! `report failures`: what has gone wrong more than once, for a rule or a guard to start from.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use serde::Serialize;
use serde_json::Value;
use strum::Display;

use super::span::Span;
use super::{OTHERS, Page, Report, Table, date, entry};
use crate::base::text;
use crate::log::read::{self, Line};
use crate::log::record::RecordKind;
use crate::log::{both_ends, excerpt};
use crate::model::level::Level;
use crate::project::Project;

/// From this count on a failure recurs.
const REPEATS: usize = 2;
/// A model reads this report, so all its parts are bounded.
const MOST_FAILURES: usize = 30;
const MOST_SESSION_IDS: usize = 5;
const NAME_CHARS: usize = 200;
const DETAIL_CHARS: usize = 400;

#[derive(Serialize)]
pub struct Failures {
    days_covered: usize,
    events: usize,
    skipped_lines: usize,
    /// How many recur. `failures` has the commonest of them.
    recurring: usize,
    #[serde(rename = "failures")]
    commonest: Vec<Failure>,
}

#[derive(Serialize)]
struct Failure {
    kind: Kind,
    name: String,
    count: usize,
    sessions: usize,
    /// The latest first.
    session_ids: Vec<String>,
    first_seen: String,
    last_seen: String,
    /// The latest output or reason.
    detail: String,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Display, Serialize)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
enum Kind {
    Command,
    Guard,
    Hook,
    Cli,
}

#[derive(Default)]
struct Tally {
    count: usize,
    first: Option<i64>,
    last: i64,
    sessions: BTreeSet<String>,
    latest_sessions: Vec<String>,
    detail: String,
}

#[derive(Default)]
struct Tallies(BTreeMap<Kind, BTreeMap<String, Tally>>);

pub fn report(project: &Project, since: i64) -> Result<Report<Failures>> {
    let mut span = Span::default();
    let mut tallies = Tallies::default();
    let skipped_lines = read::each(project, since, |line, raw| {
        span.add(line.second);
        tallies.add(line, raw);
    })?;

    let mut recurring = tallies.recurring();
    recurring.sort_by_key(|failure| Reverse((failure.count, failure.sessions)));
    let data = Failures {
        days_covered: span.days(),
        events: span.events,
        skipped_lines,
        recurring: recurring.len(),
        commonest: recurring.into_iter().take(MOST_FAILURES).collect(),
    };
    Ok(Report {
        page: page(&data, &span),
        data,
    })
}

impl Tallies {
    fn add(&mut self, line: &Line, raw: &str) {
        // Only the few lines of failures are parsed for their long texts.
        let field = |key| serde_json::from_str::<Value>(raw).unwrap_or_default()[key].take();
        let has_failed = line.ok == Some(false);
        match line.kind {
            Some(RecordKind::Failure) => self.count_command(line, &field("output")),
            Some(RecordKind::QualityGate) if has_failed => {
                self.count_command(line, &field("output"));
            }
            Some(RecordKind::Guard) if &*line.decision != Level::Ask.name() => {
                self.count(Kind::Guard, &line.name, line, &field("reason"));
            }
            Some(RecordKind::CliCall) if has_failed => {
                let name = format!("{}: {}", &*line.name, &*line.error_class);
                self.count(Kind::Cli, &name, line, &field("output"));
            }
            Some(RecordKind::Hook) if has_failed => {
                for sentence in field("failures").as_array().into_iter().flatten() {
                    let name = failed_hook(line, sentence.as_str().unwrap_or_default());
                    self.count(Kind::Hook, name, line, sentence);
                }
            }
            _ => {}
        }
    }

    fn count_command(&mut self, line: &Line, output: &Value) {
        let words: Vec<&str> = line
            .command
            .split(' ')
            .filter(|it| !it.is_empty())
            .collect();
        self.count(Kind::Command, &words.join(" "), line, output);
    }

    fn count(&mut self, kind: Kind, name: &str, line: &Line, detail: &Value) {
        let tally = entry(self.0.entry(kind).or_default(), name);
        tally.count += 1;
        tally.first.get_or_insert(line.second);
        tally.last = line.second;
        tally.detail = detail.as_str().unwrap_or_default().into();

        let session = &*line.session;
        if !session.is_empty() {
            tally.sessions.insert(session.into());
            tally.latest_sessions.retain(|other| other != session);
            tally.latest_sessions.insert(0, session.into());
            tally.latest_sessions.truncate(MOST_SESSION_IDS);
        }
    }

    /// Texts are masked again, because an older version may have let a secret through.
    fn recurring(self) -> Vec<Failure> {
        let mut failures = Vec::new();
        for (kind, by_name) in self.0 {
            for (name, tally) in by_name {
                if tally.count < REPEATS || name.is_empty() || name == OTHERS {
                    continue;
                }
                failures.push(Failure {
                    kind,
                    name: excerpt(&name, NAME_CHARS),
                    count: tally.count,
                    sessions: tally.sessions.len(),
                    session_ids: tally.latest_sessions,
                    first_seen: date(tally.first.unwrap_or(tally.last)),
                    last_seen: date(tally.last),
                    detail: both_ends(&tally.detail, DETAIL_CHARS),
                });
            }
        }
        failures
    }
}

/// The log names a failed handler only within the sentence that the user got.
fn failed_hook<'a>(line: &'a Line, sentence: &'a str) -> &'a str {
    let ids = line.ran.keys().map(|id| &**id);
    ids.filter(|id| sentence.contains(&format!("hook {id} ")))
        .max_by_key(|id| id.len())
        .unwrap_or(sentence)
}

fn page(data: &Failures, span: &Span) -> Page {
    let mut summary = vec![span.describe(data.skipped_lines)];
    if data.recurring == 0 {
        summary.push("No failure recurs.".into());
    } else if data.recurring > MOST_FAILURES {
        let all = data.recurring;
        summary.push(format!("These are the commonest of {all} that recur."));
    }

    let rows = data.commonest.iter().map(|failure| {
        let last_line = failure.detail.lines().last().unwrap_or_default();
        vec![
            failure.count.to_string(),
            failure.sessions.to_string(),
            failure.kind.to_string(),
            text::clip(&failure.name, 80),
            failure.last_seen.clone(),
            text::clip(last_line, 160),
        ]
    });
    Page {
        title: "What keeps failing",
        summary: summary.join(" "),
        tables: vec![Table {
            title: "Recurring failures",
            header: &[
                "Count",
                "Sessions",
                "Kind",
                "What",
                "Last",
                "Latest message",
            ],
            rows: rows.collect(),
            chart: Some(0),
        }],
    }
}
