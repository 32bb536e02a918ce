//! Moves the pins of git sources, and finds those that could move.

use std::collections::BTreeMap;

use anyhow::{Result, bail};

use super::sources;
use super::workspace::Workspace;
use crate::base::diagnostic::{Code, Diagnostic};
use crate::catalog::Catalog;
use crate::project::Project;
use crate::project::lock::Pin;
use crate::source;
use crate::source::marketplace::PluginHome;
use crate::source::upstream::{self, Newer};

#[derive(Clone, Copy)]
pub struct Update<'a> {
    /// Only this source moves.
    pub source: Option<&'a str>,
    /// The branch, tag or commit that it follows from now on.
    pub reference: Option<&'a str>,
}

/// A pin, and what its remote has now.
pub struct Standing {
    pub name: String,
    pub pin: Pin,
    pub newer: Result<Newer>,
}

impl Standing {
    /// The newer tag or commit, if the remote answered and has one.
    pub fn latest(&self) -> Option<String> {
        self.newer.as_ref().ok()?.describe()
    }
}

/// Asks the remote of each pin.
pub fn standings(project: &Project, pins: &BTreeMap<String, Pin>) -> Vec<Standing> {
    let standings = pins.iter().map(|(name, pin)| Standing {
        name: name.clone(),
        pin: pin.clone(),
        newer: upstream::newer(project, pin),
    });
    standings.collect()
}

/// Lets go of pins, so that they are taken anew. The headline says where each moves.
pub fn update(workspace: &mut Workspace, update: Update) -> Result<String> {
    workspace.require_setup()?;
    let before = workspace.pins().clone();
    let mut brought = source::brought_specs(&before);
    brought.retain(|name, _| {
        !workspace.intent.sources.contains_key(name) && update.source.is_none_or(|it| it == name)
    });
    match (update.source, update.reference) {
        (Some(name), _) if brought.is_empty() => sources::require_known(workspace, name)?,
        (Some(name), Some(_)) => bail!(ref_is_not_ours(name, &before[name])),
        _ => {}
    }

    let chosen = git_sources(workspace, update.source);
    if let Some(reference) = update.reference {
        set_reference(workspace, &chosen, reference)?;
    }
    for name in chosen.iter().chain(brought.keys()) {
        workspace.unpin(name);
    }
    follow_marketplaces(workspace, update.source)?;
    describe_moves(workspace, &before)
}

fn ref_is_not_ours(name: &str, pin: &Pin) -> Diagnostic {
    let packages = pin.brought_by.join(", ");
    let message = format!("the source `{name}` is brought by {packages}, which chooses its ref");
    let help = format!("run `orchex update {name}` for the newest that it allows");
    Diagnostic::new(Code::Usage, message).help(help)
}

/// A plugin's own source moves with its marketplace, unless it is asked for by name.
fn git_sources(workspace: &Workspace, only: Option<&str>) -> Vec<String> {
    let mut names = Vec::new();
    for (name, spec) in &workspace.intent.sources {
        let is_chosen = match only {
            Some(only) => only == name,
            None => spec.via.is_none(),
        };
        if is_chosen && spec.url.is_some() {
            names.push(name.clone());
        }
    }
    names
}

fn set_reference(workspace: &mut Workspace, chosen: &[String], reference: &str) -> Result<()> {
    if let [name] = chosen
        && let Some(spec) = workspace.intent.sources.get_mut(name)
    {
        spec.reference = Some(reference.into());
        return Ok(());
    }
    let help = format!("name it, as in `orchex update SOURCE --ref {reference}`");
    bail!(Diagnostic::new(Code::Usage, "`--ref` needs one git source").help(help))
}

/// A plugin in a repository of its own goes where its marketplace now points.
fn follow_marketplaces(workspace: &mut Workspace, only: Option<&str>) -> Result<()> {
    for market in &workspace.catalog()?.sources {
        if only.is_some_and(|only| only != market.name) {
            continue;
        }
        for entry in market.plugins(&workspace.reader)? {
            if let PluginHome::Remote(now) = &entry.home
                && let Some(spec) = workspace.intent.sources.get_mut(&entry.name)
                && spec.via == now.via
            {
                *spec = now.clone();
                workspace.unpin(&entry.name);
            }
        }
    }
    Ok(())
}

fn describe_moves(workspace: &Workspace, before: &BTreeMap<String, Pin>) -> Result<String> {
    let mut moves = Vec::new();
    for source in &workspace.catalog()?.sources {
        if let Some(new) = &source.pin {
            moves.extend(describe_move(&source.name, before.get(&source.name), new));
        }
    }
    if moves.is_empty() {
        return Ok("No pin moves.".into());
    }
    Ok(moves.join("\n"))
}

/// `None` where the pin stays.
fn describe_move(name: &str, old: Option<&Pin>, new: &Pin) -> Option<String> {
    if let Some(provenance) = source::provenance(new) {
        match old {
            Some(old) if old.url == new.url && old.commit == new.commit => return None,
            Some(old) if old.url == new.url => {}
            _ => return Some(format!("New source `{name}`: {provenance}.")),
        }
    } else if old == Some(new) {
        return None;
    }
    let old = old.map_or("no pin".into(), Pin::describe);
    Some(format!("{name}: {old} -> {}", new.describe()))
}

/// A line for each source that packages bring, move or need no longer.
pub(super) fn describe_brought(workspace: &Workspace, catalog: &Catalog) -> Vec<String> {
    let lock = workspace.recorded.lock.as_ref();
    let before = lock.map(|lock| lock.sources.clone()).unwrap_or_default();
    let mut lines = Vec::new();
    for source in &catalog.sources {
        let Some(new) = &source.pin else { continue };
        let old = before.get(&source.name);
        // A package can also move a source of the project's own, within its range.
        let is_moved = |old: &Pin| old.commit != new.commit && old.reference == new.reference;
        if source.is_brought() || old.is_some_and(is_moved) {
            lines.extend(describe_move(&source.name, old, new));
        }
    }
    for name in source::brought_specs(&before).keys() {
        if !catalog.sources.iter().any(|source| source.name == *name) {
            lines.push(format!("Nothing needs the source `{name}` any more."));
        }
    }
    lines
}
