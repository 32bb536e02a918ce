//! Keeps teammates with different versions from undoing each other's syncs.

use anyhow::{Result, bail};
use semver::Version;

use super::plan::{Action, Plan};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::model::slot::Slot;
use crate::project::LOCK;
use crate::project::lock::{Builtin, Lock};
use crate::render::Desired;
use crate::source::{self, BUILTIN};

/// The orchex that the coming lock names. It changes only along with a built-in output.
pub fn stamp(desired: &Desired, old: Option<&Lock>, coming: &Lock) -> Result<Option<Builtin>> {
    if !desired.packages.values().any(|source| source == BUILTIN) {
        return Ok(None);
    }
    let ours = Builtin {
        version: env!("CARGO_PKG_VERSION").into(),
        digest: source::DIGEST.into(),
    };
    let Some(old) = old else {
        return Ok(Some(ours));
    };
    let Some(theirs) = &old.builtin else {
        return Ok(Some(ours));
    };

    let mut slots = old.slots().chain(coming.slots());
    if theirs.digest == ours.digest
        || !slots.any(|slot| is_builtin_change(&slot, desired, old, coming))
    {
        return Ok(Some(theirs.clone()));
    }
    if Version::parse(&theirs.version).ok() > Version::parse(&ours.version).ok() {
        let message = format!(
            "{LOCK} was written by orchex {}, and this is {} with another catalog",
            theirs.version, ours.version
        );
        bail!(Diagnostic::new(Code::NewerFormat, message).help("upgrade orchex and run again"));
    }
    Ok(Some(ours))
}

/// The older orchex that wrote the lock, if every change of the plan comes from this binary's
/// catalog alone.
pub fn outgrown<'a>(plan: &Plan, desired: &Desired, old: &'a Lock) -> Option<&'a str> {
    let theirs = old.builtin.as_ref()?;
    let is_older =
        Version::parse(&theirs.version).ok() < Version::parse(env!("CARGO_PKG_VERSION")).ok();
    let mut changes = plan
        .changes
        .iter()
        .filter(|change| *change.slot.path != *LOCK)
        .peekable();
    let has_changes = changes.peek().is_some();
    let is_ours = changes.all(|change| {
        change.action != Action::Keep && is_builtin_change(&change.slot, desired, old, &plan.lock)
    });
    if is_older && has_changes && is_ours {
        Some(&*theirs.version)
    } else {
        None
    }
}

/// Whether the slot's record changes, and its content comes from the binary.
fn is_builtin_change(slot: &Slot, desired: &Desired, old: &Lock, coming: &Lock) -> bool {
    let before = old.get(slot);
    let after = coming.get(slot);
    if before.map(|record| &record.hash) == after.map(|record| &record.hash) {
        return false;
    }

    let output = desired.outputs.get(slot);
    let source = output.and_then(|output| output.origin.source.as_ref());
    let package = before.or(after).and_then(|record| record.package.as_ref());
    let is_builtin = |name| {
        desired
            .packages
            .get(name)
            .is_some_and(|from| from == BUILTIN)
    };
    source.is_none_or(|source| source == BUILTIN) && package.is_none_or(is_builtin)
}
