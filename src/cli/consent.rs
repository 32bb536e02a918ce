//! Shows third-party code that is new or has changed, and asks.

use std::collections::BTreeMap;
use std::io::{self, IsTerminal};

use anyhow::Result;

use super::changes;
use crate::base::diagnostic::Diagnostic;
use crate::base::text;
use crate::base::ui::{self, BOLD};
use crate::ops::consent::{Item, Prompt};
use crate::project::lock::Pin;
use crate::render::hidden_text::is_invisible;
use crate::source;

const LINES_OF_AN_ITEM: usize = 20;
/// Of any further items only the label is shown.
const ITEMS_WITH_TEXT: usize = 30;
const LINE_LIMIT: usize = 2000;

pub struct Terminal;

impl Prompt for Terminal {
    fn show(&self, items: &[Item]) {
        ui::say("This installs or changes code and permissions from a git source:");
        for group in items.chunk_by(|one, other| one.source == other.source) {
            if let Some(pin) = &group[0].pin {
                ui::say(visible(&origin(group[0].source, pin)));
            }
        }
        let mut abridged = BTreeMap::new();
        for (index, item) in items.iter().enumerate() {
            let label = visible(item.label);
            ui::say(format_args!("{BOLD}{}: {label}{BOLD:#}", item.source));

            let has_text = index < ITEMS_WITH_TEXT;
            let mut lines = item.text.lines();
            let shown = if has_text { LINES_OF_AN_ITEM } else { 0 };
            for line in lines.by_ref().take(shown) {
                let line = visible(&text::clip(line, LINE_LIMIT));
                ui::say(format_args!("  | {line}"));
            }
            let more = lines.count();
            if more > 0 {
                ui::say(format_args!("  | … and {}", text::count(more, "more line")));
                if let Some(Ok(folder)) = item.pin.as_ref().map(source::pinned_folder) {
                    abridged.insert(item.source, folder);
                }
            }
        }
        for folder in abridged.values() {
            ui::say(format_args!("Read the rest in {}", folder.display()));
        }
    }

    fn ask(&self, warnings: &[Diagnostic]) -> Result<bool> {
        changes::warn(warnings);
        if !self.is_interactive() {
            return Ok(false);
        }
        ui::say("Go on? [y/N]");
        let mut answer = String::new();
        io::stdin().read_line(&mut answer)?;
        Ok(matches!(&*answer.trim().to_lowercase(), "y" | "yes"))
    }

    fn ask_value(&self, question: &str) -> Result<Option<String>> {
        ui::say(format_args!("{}. Its value:", visible(question)));
        let mut answer = String::new();
        io::stdin().read_line(&mut answer)?;
        Ok(Some(answer.trim().to_owned()).filter(|value| !value.is_empty()))
    }

    fn is_interactive(&self) -> bool {
        io::stdin().is_terminal()
    }
}

fn origin(source: &str, pin: &Pin) -> String {
    let line = format!("{source} is {} at {}", pin.url, pin.describe());
    match pin.brought_by.join(", ") {
        packages if packages.is_empty() => line,
        packages => format!("{line}, brought by {packages}"),
    }
}

/// What is asked about must not be able to hide part of itself.
fn visible(line: &str) -> String {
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
