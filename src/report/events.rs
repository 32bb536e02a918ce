//! `report log`: the latest events that pass a filter.

use std::collections::VecDeque;

use anyhow::Result;
use serde_json::{Value, json};

use super::{Page, Table};
use crate::base::{json, text};
use crate::log::read;
use crate::project::Project;

pub struct Filter<'a> {
    pub types: &'a [String],
    /// The start of an id is enough.
    pub session: &'a str,
    pub since: i64,
    pub until: i64,
    pub limit: usize,
}

pub fn page(project: &Project, filter: &Filter) -> Result<Page> {
    let (mut latest, mut matching) = (VecDeque::new(), 0);
    let skipped = read::each(project, filter.since, |line, raw| {
        let is_of_type =
            filter.types.is_empty() || filter.types.iter().any(|kind| *kind == line.kind.0);
        if is_of_type && line.sid.0.starts_with(filter.session) && line.second < filter.until {
            matching += 1;
            latest.push_back(raw.to_owned());
            if latest.len() > filter.limit {
                latest.pop_front();
            }
        }
    })?;
    let events: Vec<json::Map> = latest
        .iter()
        .flat_map(|raw| serde_json::from_str(raw))
        .collect();
    let rows = events.iter().map(|event| {
        let field = |key: &str, length| {
            event
                .get(key)
                .and_then(Value::as_str)
                .unwrap_or_default()
                .chars()
                .take(length)
                .collect()
        };
        let details = event.iter().filter(|(key, _)| {
            !["v", "ts", "sid", "type", "name", "ran", "items"].contains(&key.as_str())
        });
        let details: Vec<String> = details
            .map(|(key, value)| format!("{key}={}", json::plain(value)))
            .collect();
        vec![
            field("ts", 19),
            field("sid", 8),
            field("type", 20),
            field("name", 40),
            text::clip(&details.join(" "), 160),
        ]
    });
    Ok(Page {
        title: "Event log",
        summary: match matching {
            0 => "No events match.".into(),
            _ => format!(
                "The latest {} of {}; times are UTC.",
                events.len(),
                text::count(matching, "matching event")
            ),
        } + &super::skipped_note(skipped),
        tables: vec![Table {
            title: "Events",
            header: &["Time", "Session", "Type", "Name", "Details"],
            rows: rows.collect(),
            chart: None,
        }],
        json: json!({ "matching": matching, "skipped_lines": skipped, "events": events }),
    })
}
