//! `patch`: keeps hand edits of outputs as patches.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::args::{Common, Writing};
use super::{Exit, converge};
use crate::base::path::{self, RelPath};
use crate::ops::patch::{self, Choice};
use crate::project::Project;

#[derive(clap::Args)]
pub struct Args {
    /// Installed files or their folders, in any target [default: every hand edit]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Show what would change, and change nothing
    #[arg(long)]
    dry_run: bool,
    /// Take each file as it stands, even where that undoes a change of its source
    #[arg(long)]
    force: bool,
    /// Agree to new or changed code from git sources without being asked
    #[arg(long, short)]
    yes: bool,
}

pub fn run(common: &Common, args: &Args) -> Result<Exit> {
    let project = common.project()?;
    let paths = args.paths.iter().map(|given| in_project(&project, given));
    let paths: Vec<RelPath> = paths.collect::<Result<_>>()?;
    let choice = Choice {
        paths: &paths,
        as_it_stands: args.force,
    };
    // This command never replaces an edit that it has not kept.
    let writing = Writing {
        dry_run: args.dry_run,
        force: false,
        yes: args.yes,
    };
    converge::run(common, writing, |workspace| {
        patch::keep_edits(workspace, &choice)
    })
}

/// A path counts from the current folder if something is there, and else from the project's root.
fn in_project(project: &Project, given: &Path) -> Result<RelPath> {
    let from_here = path::normalize(&std::path::absolute(given)?);
    let real = path::resolve(&from_here);
    let inside = RelPath::below(&project.root, &from_here)
        .or_else(|_| RelPath::below(&path::resolve(&project.root), &real));
    if given.is_absolute() || (inside.is_ok() && from_here.exists()) {
        return inside;
    }
    let from_root = RelPath::new(&given.to_string_lossy())?;
    let short = from_root.under(".claude");
    let is_short = !project.path(&from_root).exists() && project.path(&short).exists();
    Ok(if is_short { short } else { from_root })
}
