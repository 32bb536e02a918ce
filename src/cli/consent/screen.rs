//! Lays out what is asked about: all of it if that fits on a screen, and otherwise a summary, with
//! all of it in a file.

use std::collections::BTreeMap;

use crate::base::text;
use crate::base::ui::BOLD;
use crate::ops::consent::Item;
use crate::project::lock::Pin;
use crate::render::hidden_text::is_invisible;
use crate::render::third_party::Effect;
use crate::source;

const HEIGHT: usize = 32;
const WIDTH: usize = 110;
/// A longer line would fill the screen by itself.
const LONGEST_LINE: usize = 400;
const SOURCES: usize = 3;
/// The heading of each group, and how many lines it gets in a summary.
const GROUPS: [(Effect, &str, usize); 4] = [
    (Effect::Hook, "Hooks, which run without being asked", 8),
    (Effect::Server, "Servers, which start with each session", 6),
    (
        Effect::Grants,
        "Permissions, and shell that runs when a skill loads",
        4,
    ),
    (
        Effect::Script,
        "Scripts, which a hook, a server or the agent can start",
        4,
    ),
];

/// An item, and the labels of its copies.
type Piece<'a> = (&'a Item<'a>, Vec<&'a str>);

pub fn lines(items: &[Item]) -> Vec<String> {
    let mut origins = Vec::new();
    for group in items.chunk_by(|one, other| one.source == other.source) {
        origins.extend(
            group[0]
                .pin
                .iter()
                .map(|pin| visible(&origin(group[0].source, pin))),
        );
    }
    let pieces = without_copies(items);
    let whole = [origins.clone(), in_full(&pieces)].concat();
    if whole.len() <= HEIGHT && whole.iter().all(|line| line.len() <= LONGEST_LINE) {
        return whole;
    }
    match source::keep_for_reading(&(whole.join("\n") + "\n")) {
        Ok(file) => {
            let mut lines = cut(origins, SOURCES);
            lines.extend(summary(&pieces));
            lines.push(format!("Read all of it in {}", file.display()));
            lines
        }
        Err(_) => whole,
    }
}

/// A script is in the cache, and in the folder of each client.
fn without_copies<'a>(items: &'a [Item]) -> Vec<Piece<'a>> {
    let mut pieces: Vec<Piece> = Vec::new();
    let mut scripts = BTreeMap::new();
    for item in items {
        let mut at = pieces.len();
        if item.effect == Effect::Script {
            at = *scripts.entry((item.source, item.hash)).or_insert(at);
        }
        match pieces.get_mut(at) {
            Some((_, copies)) => copies.push(item.label),
            None => pieces.push((item, Vec::new())),
        }
    }
    pieces.sort_by_key(|(item, _)| (item.effect, item.label.starts_with("LSP")));
    pieces
}

fn in_full(pieces: &[Piece]) -> Vec<String> {
    let mut lines = Vec::new();
    for (item, copies) in pieces {
        lines.push(visible(&format!("{}: {}", item.source, item.label)));
        if !copies.is_empty() {
            lines.push(visible(&format!("  the same as {}", copies.join(", "))));
        }
        lines.extend(
            item.text
                .lines()
                .map(|line| format!("  | {}", visible(line))),
        );
    }
    lines
}

fn summary(pieces: &[Piece]) -> Vec<String> {
    let mut lines = Vec::new();
    for (effect, heading, room) in GROUPS {
        let items = pieces.iter().map(|(item, _)| *item);
        let items: Vec<&Item> = items.filter(|item| item.effect == effect).collect();
        if items.is_empty() {
            continue;
        }
        lines.push(format!("{BOLD}{heading} ({}){BOLD:#}", items.len()));
        let briefs = items.into_iter().map(brief);
        let briefs = briefs.map(|line| format!("  {}", text::clip(&visible(&line), WIDTH)));
        lines.extend(cut(briefs.collect(), room));
    }
    lines
}

fn brief(item: &Item) -> String {
    let count = item.text.lines().count();
    let first = item.text.lines().next().unwrap_or_default().trim();
    match item.effect {
        Effect::Script => format!("{} ({})", item.label, text::count(count, "line")),
        _ if count > 1 => format!("{} (1 of {count}): {first}", item.label),
        _ => format!("{}: {first}", item.label),
    }
}

fn cut(mut lines: Vec<String>, room: usize) -> Vec<String> {
    if lines.len() > room {
        let more = lines.split_off(room - 1).len();
        lines.push(format!("  … and {more} more"));
    }
    lines
}

fn origin(source: &str, pin: &Pin) -> String {
    let line = format!("{source} is {} at {}", pin.url, pin.describe());
    match pin.brought_by.join(", ") {
        packages if packages.is_empty() => line,
        packages => format!("{line}, brought by {packages}"),
    }
}

/// What is asked about must not be able to hide part of itself.
pub fn visible(line: &str) -> String {
    let mut shown = String::new();
    for c in line.chars() {
        if is_invisible(c) || (c.is_control() && c != '\t') {
            shown.extend(c.escape_unicode());
        } else {
            shown.push(c);
        }
    }
    shown
}
