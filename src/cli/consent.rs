//! Shows third-party code that is new or has changed, and asks.

use std::collections::BTreeSet;
use std::io::{self, IsTerminal};
use std::sync::{Mutex, PoisonError};

use anyhow::{Result, bail};

use super::args::Writing;
use crate::base::{text, ui};
use crate::project::lock::Lock;
use crate::render::third_party::{Inventory, is_invisible};
use crate::source::Access;

const SHOWN_LINES: usize = 20;
const SHOWN_IN_FULL: usize = 30;

/// Held while asking, so that the projects of a fleet ask one at a time, and each thing once.
static AGREED: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());

/// `warnings` are shown before the question, and then not again.
pub fn obtain(wanted: &Inventory, lock: Option<&Lock>, writing: Writing, warnings: &mut Vec<String>) -> Result<()> {
    let all = wanted.iter().flat_map(|(source, code)| code.iter().map(move |(label, code)| (source, label, code)));
    let pending = all.filter(|(source, label, code)| {
        lock.and_then(|lock| lock.agreed.get(*source)?.get(*label)) != Some(&code.hash)
    });
    let mut agreed = AGREED.lock().unwrap_or_else(PoisonError::into_inner);
    let pending: Vec<_> = pending.filter(|(.., code)| !agreed.contains(&code.hash)).collect();
    if pending.is_empty() || writing.access == Access::Pinned {
        return Ok(());
    }
    if writing.access == Access::Unattended {
        bail!("source `{}` has code that nobody has agreed to; run `orchex sync` in a terminal", pending[0].0);
    }
    ui::say("This installs or changes code and permissions from a git source:");
    for (index, (source, label, code)) in pending.iter().enumerate() {
        ui::say(format_args!("{}{source}: {}{:#}", ui::BOLD, visible(label), ui::BOLD));
        let shown = if index < SHOWN_IN_FULL { SHOWN_LINES } else { 0 };
        code.shown
            .lines()
            .take(shown)
            .for_each(|line| ui::say(format_args!("  | {}", visible(&text::clip(line, 2000)))));
        let more = code.shown.lines().count().saturating_sub(shown);
        if more > 0 {
            ui::say(format_args!("  | … {} more, in the source", text::count(more, "line")));
        }
    }
    if !writing.yes && !writing.dry_run {
        warnings.drain(..).for_each(ui::warn);
        if !io::stdin().is_terminal() {
            bail!("nothing was changed: there is no terminal to ask on. Read the above, and run again with `--yes`");
        }
        ui::say("Go on? [y/N]");
        let answer = io::stdin().lines().next().transpose()?.unwrap_or_default();
        if !["y", "yes"].contains(&&*answer.trim().to_lowercase()) {
            bail!("nothing was changed");
        }
    }
    agreed.extend(pending.iter().map(|(.., code)| code.hash.clone()));
    Ok(())
}

/// What is asked about must not be able to hide part of itself.
fn visible(line: &str) -> String {
    line.chars()
        .map(|c| if is_invisible(c) || c.is_control() && c != '\t' { c.escape_unicode().to_string() } else { c.into() })
        .collect()
}

/// Runs `draw` unless a question is on the screen.
pub fn when_quiet(draw: impl FnOnce()) {
    if let Ok(_quiet) = AGREED.try_lock() {
        draw();
    }
}
