//! `CLAUDE.md`: the first one of a project, and what Claude Code loads through it.

mod commands;

use std::path::PathBuf;

use anyhow::Result;

use super::INNER_INSTRUCTIONS as INNER_FILE;
use crate::base::decode::Text;
use crate::base::disk::TEXT_LIMIT;
use crate::base::edit::block;
use crate::base::path::{self, RelPath};
use crate::clients::ProjectView;
use crate::clients::shared::imports;
use crate::model::output::{Content, Origin, Output};
use crate::model::place::Place;
use crate::model::slot::Slot;

pub const FILE: &str = "CLAUDE.md";
/// Claude Code reads this by itself, but only in a project that has no `CLAUDE.md`.
const FALLBACK: &str = "AGENTS.md";

const HEAD: &str = "\
# Project instructions

<!-- This file is yours: orchex wrote it once and never changes it. It loads with every request, \
so keep it short. -->
";
const TAIL: &str = "
orchex builds the skills, rules and agents under `.claude/`. Before changing one, run \
`orchex why PATH` to find its source.
";

pub fn starter(project: &dyn ProjectView) -> Result<Option<Output>> {
    if has_inner_file(project)? || leaves_fallback_alone(project)? {
        return Ok(None);
    }
    // The manifests matter only to the run that writes the file. Later runs do not watch them.
    let is_due = matches!(project.reader().stat(&project.path(FILE)), Ok(None))
        && !project.has_written(&RelPath::known(FILE).into());
    let commands = if is_due {
        commands::list(project)
    } else {
        String::new()
    };

    let advice = "where things live; what a newcomer would get wrong";
    let middle = if commands.is_empty() {
        format!("<!-- Worth adding: the commands that build, test and lint; {advice}. -->\n")
    } else {
        format!("<!-- Worth adding: {advice}. -->\n\n{commands}")
    };
    let text = if has_own_fallback(project)? {
        format!("{HEAD}{middle}{TAIL}\n@{FALLBACK}\n")
    } else {
        format!("{HEAD}{middle}{TAIL}")
    };
    Ok(Some(Output {
        slot: RelPath::known(FILE).into(),
        content: Content::Seed(text.into()),
        origin: Origin::default().into(),
    }))
}

/// Whether `AGENTS.md` holds text of the user's, which a new `CLAUDE.md` would switch off.
fn has_own_fallback(project: &dyn ProjectView) -> Result<bool> {
    Ok(own_text(project, FALLBACK)?.is_some_and(|own| !own.trim().is_empty()))
}

/// Whether the user's instructions are in a `CLAUDE.md` of their own, and none in `AGENTS.md`.
pub fn is_the_only_own_text(project: &dyn ProjectView) -> Result<bool> {
    Ok(!project.has_written(&RelPath::known(FILE).into())
        && !project.path(FILE).is_symlink()
        && own_text(project, FILE)?.is_some_and(|own| !own.trim().is_empty())
        && !has_own_fallback(project)?)
}

/// One that holds nothing but orchex's block is not the user's.
fn has_inner_file(project: &dyn ProjectView) -> Result<bool> {
    let Some(own) = own_text(project, INNER_FILE)? else {
        return Ok(false);
    };
    let block = Slot {
        path: RelPath::known(INNER_FILE),
        place: Some(Place::Block),
    };
    Ok(!own.trim().is_empty() || !project.has_written(&block))
}

fn own_text(project: &dyn ProjectView, file: &'static str) -> Result<Option<String>> {
    let blob = project.reader().blob(&project.path(file), TEXT_LIMIT)?;
    let own = blob.map(|it| block::outside(&RelPath::known(file), &Text::lossy(&it.bytes).content));
    own.transpose()
}

/// Copilot would get `AGENTS.md` twice if a new `CLAUDE.md` imported it.
fn leaves_fallback_alone(project: &dyn ProjectView) -> Result<bool> {
    Ok(project.has_reader_of_all_rules()
        && project.reader().stat(&project.path(FILE))?.is_none()
        && has_own_fallback(project)?)
}

/// The real paths of the instructions that load, once any starter is written.
pub fn loaded(project: &dyn ProjectView) -> Result<Vec<PathBuf>> {
    let files = [project.path(FILE), project.path(INNER_FILE)];
    let mut loaded = imports::follow(&files, project.reader())?;
    if has_file(project)? {
        return Ok(loaded);
    }
    let loads_fallback = match project.root() {
        // A scope gets no starter, and the root's file switches the fallback off here too.
        Some(root) => !has_file(root)? && !gets_starter(root)?,
        None => !gets_starter(project)? || has_own_fallback(project)?,
    };
    if loads_fallback {
        loaded.push(path::resolve(&project.path(FALLBACK)));
    }
    Ok(loaded)
}

fn has_file(project: &dyn ProjectView) -> Result<bool> {
    Ok(project.reader().stat(&project.path(FILE))?.is_some() || has_inner_file(project)?)
}

/// A starter that the user has deleted is not written again.
fn gets_starter(project: &dyn ProjectView) -> Result<bool> {
    let starter = RelPath::known(FILE).into();
    let is_barred = project.has_written(&starter) || project.excludes(&starter);
    Ok(!is_barred && !leaves_fallback_alone(project)?)
}
