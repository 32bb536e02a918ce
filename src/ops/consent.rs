//! Decides which code from git sources needs the user's agreement, and whether it has that.

use std::collections::BTreeMap;
use std::fs;
use std::sync::{Mutex, MutexGuard};

use anyhow::{Result, bail};
use similar::TextDiff;

use super::transaction::Options;
use super::workspace::Workspace;
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::parallel::locked;
use crate::base::text;
use crate::project::lock::{Lock, Pin};
use crate::render::Desired;
use crate::render::third_party::{self, Effect};
use crate::source;

/// The user's side of the question. The projects of a fleet share one.
pub trait Prompt: Sync {
    fn show(&self, items: &[Item]);
    /// Asks about what was shown. The warnings may bear on the answer, so they are printed first.
    fn ask(&self, warnings: &[Diagnostic]) -> Result<bool>;
    /// Asks for one line of text. `None` if none is given.
    fn ask_value(&self, question: &str) -> Result<Option<String>>;
    /// Whether anybody is there to answer.
    fn is_interactive(&self) -> bool;
}

/// A piece of code or a permission, as the user is to see it.
pub struct Item<'a> {
    pub source: &'a str,
    pub label: &'a str,
    pub effect: Effect,
    /// Copies of one script have the same.
    pub hash: &'a str,
    /// Its text, or how that differs from what was agreed to before.
    pub text: String,
    pub pin: Option<Pin>,
}

/// The answers so far, by label and hash. It is held while asking, so that the projects of a fleet
/// ask one at a time, and about each thing once.
static ANSWERS: Mutex<BTreeMap<(String, String), bool>> = Mutex::new(BTreeMap::new());

/// Code that is new, or has changed since the user agreed to it.
struct Pending<'a> {
    source: &'a str,
    label: &'a str,
    code: &'a third_party::Code,
}

impl<'a> Pending<'a> {
    fn key(&self) -> (String, String) {
        (self.label.into(), self.code.hash.clone())
    }

    fn item(&self, workspace: &Workspace, desired: &Desired) -> Item<'a> {
        let diff = self.diff(workspace);
        Item {
            source: self.source,
            label: self.label,
            effect: self.code.effect,
            hash: &self.code.hash,
            text: diff.unwrap_or_else(|| self.code.shown.clone()),
            pin: desired.pins.get(self.source).cloned(),
        }
    }

    /// Compares a script with the version that was agreed to, where that is at hand, because its
    /// first lines may not be the ones that changed.
    fn diff(&self, workspace: &Workspace) -> Option<String> {
        let lock = workspace.recorded.lock.as_deref()?;
        let path = self.code.script.as_deref()?;
        let agreed = agreed_hash(lock, self.source, self.label)?;
        let old_checkout = source::pinned_folder(lock.sources.get(self.source)?).ok()?;
        let old = [&old_checkout, &workspace.project.root]
            .iter()
            .filter_map(|folder| fs::read_to_string(folder.join(path)).ok())
            .find(|old| text::hash(old.as_bytes()) == *agreed)?;

        let diff = TextDiff::from_lines(&old, &self.code.shown);
        Some(diff.unified_diff().context_radius(2).to_string())
    }
}

pub enum Consent {
    AtOnce,
    /// The user was asked, which may have taken any time.
    AfterQuestion,
}

/// Fails unless the user agrees to all the code that is desired. If there is a question, the
/// warnings are shown with it.
pub fn obtain(
    workspace: &Workspace,
    desired: &Desired,
    options: Options,
    warnings: &[Diagnostic],
) -> Result<Consent> {
    let mut pending = pending(desired, workspace.recorded.lock.as_deref());
    let Some(first) = pending.first() else {
        return Ok(Consent::AtOnce);
    };
    let Some(prompt) = options.prompt else {
        let name = first.source;
        let message = format!("source `{name}` has code that nobody has agreed to");
        bail!(Diagnostic::new(Code::Refused, message).help("run `orchex sync` in a terminal"));
    };

    let mut consent = Consent::AtOnce;
    let mut answers = locked(&ANSWERS);
    pending.retain(|one| answers.get(&one.key()) != Some(&true));
    if pending.iter().any(|one| !answers.contains_key(&one.key())) {
        let items = pending.iter().map(|one| one.item(workspace, desired));
        prompt.show(&items.collect::<Vec<_>>());
        let mut is_agreed = true;
        if !options.yes && !options.dry_run {
            is_agreed = prompt.ask(warnings)?;
            consent = Consent::AfterQuestion;
        }
        answers.extend(pending.iter().map(|one| (one.key(), is_agreed)));
    }
    if pending.iter().all(|one| answers[&one.key()]) {
        return Ok(consent);
    }

    let message = if prompt.is_interactive() {
        "nothing was changed"
    } else {
        "nothing was changed: there is no terminal to ask on. \
         Read the above, and run again with `--yes`"
    };
    bail!(Diagnostic::new(Code::Refused, message))
}

/// While this is held, no other project of a fleet asks anything.
pub(super) fn turn_to_ask() -> MutexGuard<'static, impl Sized> {
    locked(&ANSWERS)
}

/// Runs `action`, unless a question is waiting for its answer.
pub fn unless_asking(action: impl FnOnce()) {
    if let Ok(_answers) = ANSWERS.try_lock() {
        action();
    }
}

fn pending<'a>(desired: &'a Desired, lock: Option<&Lock>) -> Vec<Pending<'a>> {
    let mut pending = Vec::new();
    for (source, pieces) in &desired.code {
        for (label, code) in pieces {
            let agreed = lock.and_then(|lock| agreed_hash(lock, source, label));
            if agreed != Some(&code.hash) {
                pending.push(Pending {
                    source,
                    label,
                    code,
                });
            }
        }
    }
    pending
}

fn agreed_hash<'a>(lock: &'a Lock, source: &str, label: &str) -> Option<&'a String> {
    lock.agreed.get(source)?.get(label)
}
