//! Moves the pins of git sources, and finds those that could move.

use std::collections::BTreeMap;

use anyhow::{Result, bail};

use super::sources;
use super::workspace::Workspace;
use crate::base::diagnostic::{Code, Diagnostic};
use crate::project::Project;
use crate::project::lock::Pin;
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
    if let Some(name) = update.source {
        sources::require_known(workspace, name)?;
    }
    let before = workspace.pins().clone();

    let chosen = git_sources(workspace, update.source);
    if let Some(reference) = update.reference {
        set_reference(workspace, &chosen, reference)?;
    }
    for name in &chosen {
        workspace.unpin(name);
    }
    follow_marketplaces(workspace, update.source)?;
    describe_moves(workspace, &before)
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
        let old = before.get(&source.name);
        if let Some(new) = &source.pin
            && old != Some(new)
        {
            let old = old.map_or("no pin".into(), Pin::describe);
            moves.push(format!("{}: {old} -> {}", source.name, new.describe()));
        }
    }
    if moves.is_empty() {
        return Ok("No pin moves.".into());
    }
    Ok(moves.join("\n"))
}
