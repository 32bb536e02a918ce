//! Reports on the event log. Each gives JSON, and one `Page` that the terminal, Markdown and HTML all show.

pub mod events;
mod history;
pub mod html;
pub mod kpi;
pub mod usage;

use std::collections::BTreeMap;

use serde_json::Value;

use crate::base::{text, ui};
use crate::log::DAY_SECONDS;

pub struct Page {
    pub title: &'static str,
    pub summary: String,
    pub tables: Vec<Table>,
    pub json: Value,
}

pub struct Table {
    pub title: &'static str,
    pub header: &'static [&'static str],
    pub rows: Vec<Vec<String>>,
    /// The column of numbers that HTML also draws as bars.
    pub chart: Option<usize>,
}

/// The stretch of time that the events read lie in.
#[derive(Default)]
pub struct Span {
    pub events: usize,
    pub first: i64,
    pub last: i64,
    pub by_day: BTreeMap<i64, usize>,
}

impl Span {
    fn add(&mut self, second: i64) {
        (self.first, self.last) = if self.events == 0 {
            (second, second)
        } else {
            (self.first.min(second), self.last.max(second))
        };
        self.events += 1;
        *self
            .by_day
            .entry(second.div_euclid(DAY_SECONDS))
            .or_default() += 1;
    }

    fn days(&self) -> usize {
        let calendar = self.last.div_euclid(DAY_SECONDS) - self.first.div_euclid(DAY_SECONDS) + 1;
        usize::try_from(calendar)
            .ok()
            .filter(|_| self.events > 0)
            .unwrap_or(0)
    }

    fn describe(&self, skipped: usize) -> String {
        let covered = match self.events {
            0 => "The log covers 0 days: no events were found. Sessions record them once `orchex install route-audit` has been run.".into(),
            events => format!(
                "The log covers {}, {} to {}, with {} on {}.",
                text::count(self.days(), "day"),
                date(self.first),
                date(self.last),
                text::count(events, "event"),
                text::count(self.by_day.len(), "day")
            ),
        };
        covered + &skipped_note(skipped)
    }
}

fn skipped_note(skipped: usize) -> String {
    if skipped == 0 {
        String::new()
    } else {
        format!(" Skipped {}.", text::count(skipped, "torn or foreign line"))
    }
}

fn date(second: i64) -> String {
    jiff::Timestamp::from_second(second)
        .unwrap_or_default()
        .strftime("%F")
        .to_string()
}

/// Past 10,000 names, new ones share one entry, which bounds the memory of a report.
fn entry<'a, T: Default>(map: &'a mut BTreeMap<String, T>, key: &str) -> &'a mut T {
    let key = if map.len() < 10_000 || map.contains_key(key) {
        key
    } else {
        "(others)"
    };
    map.entry(key.into()).or_default()
}

impl Page {
    fn filled(&self) -> impl Iterator<Item = &Table> {
        self.tables.iter().filter(|table| !table.rows.is_empty())
    }

    pub fn print(&self) {
        ui::out(&self.summary);
        for table in self.filled() {
            ui::out(format_args!("\n{}{}{:#}", ui::BOLD, table.title, ui::BOLD));
            let header: Vec<String> = table
                .header
                .iter()
                .map(|title| title.to_uppercase())
                .collect();
            ui::table(
                &header.iter().map(String::as_str).collect::<Vec<_>>(),
                &table.rows,
            );
        }
    }

    pub fn to_markdown(&self) -> String {
        let escape = |cell: &str| -> String {
            let plain = cell.chars().map(|c| if c.is_control() { ' ' } else { c });
            plain
                .flat_map(|c| {
                    "\\|<>[]*_`&~$"
                        .contains(c)
                        .then_some('\\')
                        .into_iter()
                        .chain([c])
                })
                .collect()
        };
        let row = |cells: Vec<String>| format!("| {} |", cells.join(" | "));
        let mut lines = vec![format!("# {}\n\n{}", self.title, self.summary)];
        for table in self.filled() {
            lines.push(format!("\n## {}\n", table.title));
            lines.extend([
                row(table.header.iter().map(|title| escape(title)).collect()),
                row(vec!["---".into(); table.header.len()]),
            ]);
            lines.extend(
                table
                    .rows
                    .iter()
                    .map(|cells| row(cells.iter().map(|cell| escape(cell)).collect())),
            );
        }
        lines.join("\n") + "\n"
    }
}
