//! `report log`: the latest events that pass a filter.

use std::collections::VecDeque;

use anyhow::Result;
use serde::Serialize;

use super::{Page, Report, Table, with_skipped};
use crate::base::{json, text};
use crate::log::read::{self, Line};
use crate::project::Project;

/// These have a column of their own, or are too long for one.
const NOT_IN_DETAILS: [&str; 7] = ["v", "ts", "sid", "type", "name", "ran", "items"];

pub struct Filter<'a> {
    /// With none, every type passes. They are names, since a newer version may write other types.
    pub types: &'a [String],
    /// The start of an id is enough.
    pub session: Option<&'a str>,
    pub since: i64,
    pub until: i64,
    pub limit: usize,
}

impl Filter<'_> {
    fn passes(&self, line: &Line) -> bool {
        let is_of_type =
            self.types.is_empty() || self.types.iter().any(|name| *name == *line.kind_name);
        let is_of_session = self.session.is_none_or(|id| line.session.starts_with(id));
        is_of_type && is_of_session && line.second < self.until
    }
}

#[derive(Serialize)]
pub struct Latest {
    matching: usize,
    skipped_lines: usize,
    /// As they stand in the log, with any keys that this version does not know.
    events: Vec<json::Map>,
}

pub fn report(project: &Project, filter: &Filter) -> Result<Report<Latest>> {
    let mut lines = VecDeque::new();
    let mut matching = 0;
    let skipped_lines = read::each(project, filter.since, |line, raw| {
        if filter.passes(line) {
            matching += 1;
            lines.push_back(raw.to_owned());
            if lines.len() > filter.limit {
                lines.pop_front();
            }
        }
    })?;

    let events = lines
        .iter()
        .filter_map(|raw| serde_json::from_str(raw).ok())
        .collect();
    let data = Latest {
        matching,
        skipped_lines,
        events,
    };
    Ok(Report {
        page: page(&data),
        data,
    })
}

fn page(latest: &Latest) -> Page {
    let summary = match latest.matching {
        0 => "No events match.".into(),
        matching => format!(
            "The latest {} of {}; times are UTC.",
            latest.events.len(),
            text::count(matching, "matching event")
        ),
    };
    Page {
        title: "Event log",
        summary: with_skipped(summary, latest.skipped_lines),
        tables: vec![Table {
            title: "Events",
            header: &["Time", "Session", "Type", "Name", "Details"],
            rows: latest.events.iter().map(row).collect(),
            chart: None,
        }],
    }
}

fn row(event: &json::Map) -> Vec<String> {
    let start_of = |key: &str, length| {
        let text = event.get(key).and_then(|value| value.as_str());
        text.unwrap_or_default().chars().take(length).collect()
    };
    let details: Vec<String> = event
        .iter()
        .filter(|(key, _)| !NOT_IN_DETAILS.contains(&key.as_str()))
        .map(|(key, value)| format!("{key}={}", json::plain(value)))
        .collect();
    vec![
        start_of("ts", 19),
        start_of("sid", 8),
        start_of("type", 20),
        start_of("name", 40),
        text::clip(&details.join(" "), 160),
    ]
}
