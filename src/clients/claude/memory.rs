//! `CLAUDE.md`: the first one of a project, and what Claude Code loads through it.

mod commands;

use std::path::PathBuf;

use anyhow::Result;

use crate::base::decode::Text;
use crate::base::disk::TEXT_LIMIT;
use crate::base::edit::block;
use crate::base::path::{self, RelPath};
use crate::clients::ProjectView;
use crate::clients::shared::imports;
use crate::model::output::{Content, Origin, Output};

pub const FILE: &str = "CLAUDE.md";
const INNER_FILE: &str = ".claude/CLAUDE.md";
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
    if project.reader().stat(&project.path(INNER_FILE))?.is_some() {
        return Ok(None);
    }
    // The manifests matter only to the run that writes the file. Later runs do not watch them.
    let is_due = matches!(project.reader().stat(&project.path(FILE)), Ok(None))
        && !project.has_written(&RelPath::known(FILE)).unwrap_or(false);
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
        origin: Origin::default(),
    }))
}

/// Whether `AGENTS.md` holds text of the user's, which a new `CLAUDE.md` would switch off.
fn has_own_fallback(project: &dyn ProjectView) -> Result<bool> {
    let Some(blob) = project.reader().blob(&project.path(FALLBACK), TEXT_LIMIT)? else {
        return Ok(false);
    };
    let own = block::outside(&RelPath::known(FALLBACK), &Text::lossy(&blob.bytes).content)?;
    Ok(!own.trim().is_empty())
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
    let stat = |file| project.reader().stat(&project.path(file));
    Ok(stat(FILE)?.is_some() || stat(INNER_FILE)?.is_some())
}

/// A starter that the user has deleted is not written again.
fn gets_starter(project: &dyn ProjectView) -> Result<bool> {
    let starter = RelPath::known(FILE);
    Ok(!project.has_written(&starter)? && !project.excludes(&starter.into()))
}
