//! Reports on the event log.

pub mod events;
pub mod failures;
pub mod html;
pub mod kpi;
pub mod markdown;
mod span;
pub mod usage;

use std::collections::BTreeMap;

use crate::base::text;

/// How many names a report counts apart, which bounds its memory.
const NAME_LIMIT: usize = 10_000;
/// The entry that all further names share.
const OTHERS: &str = "(others)";

pub struct Report<T> {
    pub page: Page,
    /// What `--json` prints.
    pub data: T,
}

/// What the terminal, Markdown and HTML all show.
pub struct Page {
    pub title: &'static str,
    pub summary: String,
    tables: Vec<Table>,
}

impl Page {
    /// Those that have rows.
    pub fn tables(&self) -> impl Iterator<Item = &Table> {
        self.tables.iter().filter(|table| !table.rows.is_empty())
    }
}

pub struct Table {
    pub title: &'static str,
    pub header: &'static [&'static str],
    pub rows: Vec<Vec<String>>,
    /// The column of numbers that HTML also draws as bars.
    chart: Option<usize>,
}

fn with_skipped(summary: String, skipped: usize) -> String {
    if skipped == 0 {
        return summary;
    }
    let lines = text::count(skipped, "torn or foreign line");
    format!("{summary} Skipped {lines}.")
}

fn date(second: i64) -> String {
    jiff::Timestamp::from_second(second)
        .unwrap_or_default()
        .strftime("%F")
        .to_string()
}

/// The entry for a name, or the shared one once the map is full.
fn entry<'a, T: Default>(map: &'a mut BTreeMap<String, T>, name: &str) -> &'a mut T {
    let has_room = map.len() < NAME_LIMIT || map.contains_key(name);
    let key = if has_room { name } else { OTHERS };
    map.entry(key.into()).or_default()
}
