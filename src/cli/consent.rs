//! Shows third-party code that is new or has changed, and asks.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::io::{self, IsTerminal};
use std::sync::Mutex;

use anyhow::{Result, bail};

use super::args::Writing;
use crate::base::diagnostic::Diagnostic;
use crate::base::parallel::locked;
use crate::base::{text, ui};
use crate::ops::workspace::Workspace;
use crate::project::Project;
use crate::project::lock::Lock;
use crate::render::Desired;
use crate::render::third_party::{Code, SCRIPT, is_invisible};
use crate::source::{self, Access};

const SHOWN_LINES: usize = 20;
const SHOWN_IN_FULL: usize = 30;

/// By label and hash. Held while asking, so that the projects of a fleet ask one at a time, and each thing once.
static ANSWERS: Mutex<BTreeMap<(String, String), bool>> = Mutex::new(BTreeMap::new());

struct Pending<'a> {
    source: &'a String,
    label: &'a String,
    code: &'a Code,
}

impl Pending<'_> {
    fn key(&self) -> (String, String) {
        (self.label.clone(), self.code.hash.clone())
    }

    fn agreed<'a>(&self, lock: Option<&'a Lock>) -> Option<&'a String> {
        lock?.agreed.get(self.source)?.get(self.label)
    }

    /// Against the script that was agreed to, where that is at hand: its first lines may not be the ones that changed.
    fn diff(&self, project: &Project, lock: Option<&Lock>) -> Option<String> {
        let (path, agreed) = (self.label.strip_prefix(SCRIPT)?, self.agreed(lock)?);
        let folders = [
            source::pinned_folder(lock?.sources.get(self.source)?).ok()?,
            project.root.clone(),
        ];
        let mut texts = folders
            .iter()
            .filter_map(|folder| fs::read_to_string(folder.join(path)).ok());
        let old = texts.find(|old| text::hash(old.as_bytes()) == *agreed)?;
        Some(
            similar::TextDiff::from_lines(&old, &self.code.shown)
                .unified_diff()
                .context_radius(2)
                .to_string(),
        )
    }
}

/// `warnings` are shown before the question, and then not again.
pub fn obtain(
    workspace: &Workspace,
    desired: &Desired,
    writing: Writing,
    warnings: &mut Vec<Diagnostic>,
) -> Result<()> {
    let lock = workspace.recorded.lock.as_ref();
    let all = desired.code.iter().flat_map(|(source, code)| {
        code.iter().map(move |(label, code)| Pending {
            source,
            label,
            code,
        })
    });
    let mut pending: Vec<_> = all
        .filter(|one| one.agreed(lock) != Some(&one.code.hash))
        .collect();
    if pending.is_empty() || writing.access == Access::Pinned {
        return Ok(());
    }
    if writing.access == Access::Unattended {
        bail!(
            "source `{}` has code that nobody has agreed to; run `orchex sync` in a terminal",
            pending[0].source
        );
    }
    let mut answers = locked(&ANSWERS);
    pending.retain(|one| answers.get(&one.key()) != Some(&true));
    if pending.iter().any(|one| !answers.contains_key(&one.key())) {
        show(&pending, workspace, desired);
        let is_agreed = writing.yes || writing.dry_run || ask(warnings)?;
        answers.extend(pending.iter().map(|one| (one.key(), is_agreed)));
    }
    if pending.iter().all(|one| answers[&one.key()]) {
        Ok(())
    } else if io::stdin().is_terminal() {
        bail!("nothing was changed")
    } else {
        bail!(
            "nothing was changed: there is no terminal to ask on. Read the above, and run again with `--yes`"
        )
    }
}

fn show(pending: &[Pending], workspace: &Workspace, desired: &Desired) {
    let mut abridged = BTreeSet::new();
    ui::say("This installs or changes code and permissions from a git source:");
    for (index, one) in pending.iter().enumerate() {
        ui::say(format_args!(
            "{}{}: {}{:#}",
            ui::BOLD,
            one.source,
            visible(one.label),
            ui::BOLD
        ));
        let diff = one.diff(&workspace.project, workspace.recorded.lock.as_ref());
        let lines = diff.as_ref().unwrap_or(&one.code.shown).lines();
        let shown = if index < SHOWN_IN_FULL {
            SHOWN_LINES
        } else {
            0
        };
        lines
            .clone()
            .take(shown)
            .for_each(|line| ui::say(format_args!("  | {}", visible(&text::clip(line, 2000)))));
        let more = lines.count().saturating_sub(shown);
        if more > 0 {
            ui::say(format_args!("  | … and {}", text::count(more, "more line")));
            abridged.insert(one.source);
        }
    }
    for folder in abridged
        .into_iter()
        .filter_map(|name| source::pinned_folder(desired.pins.get(name)?).ok())
    {
        ui::say(format_args!("Read the rest in {}", folder.display()));
    }
}

fn ask(warnings: &mut Vec<Diagnostic>) -> Result<bool> {
    warnings.drain(..).for_each(ui::warn);
    if !io::stdin().is_terminal() {
        return Ok(false);
    }
    ui::say("Go on? [y/N]");
    let answer = io::stdin().lines().next().transpose()?.unwrap_or_default();
    Ok(["y", "yes"].contains(&&*answer.trim().to_lowercase()))
}

/// What is asked about must not be able to hide part of itself.
fn visible(line: &str) -> String {
    line.chars()
        .map(|c| {
            if is_invisible(c) || c.is_control() && c != '\t' {
                c.escape_unicode().to_string()
            } else {
                c.into()
            }
        })
        .collect()
}

/// Runs `draw` unless a question is on the screen.
pub fn when_quiet(draw: impl FnOnce()) {
    if let Ok(_quiet) = ANSWERS.try_lock() {
        draw();
    }
}
