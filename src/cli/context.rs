//! `context build|check|sync`: the usual plan, for the instruction files alone.

use anyhow::Result;

use super::args::{Common, Writing};
use super::{Exit, converge, sync};

use crate::ops::workspace::Workspace;

#[derive(clap::Subcommand)]
pub enum Command {
    /// The same as `context sync`: there are no templates in between
    #[command(after_help = "Example: orchex context build")]
    Build(Writing),
    /// Fail if one of them is missing or stale
    #[command(after_help = "Example: orchex context check")]
    Check,
    /// Bring them up to date, leaving your own text alone
    #[command(after_help = "Example: orchex context sync --dry-run")]
    Sync(Writing),
}

pub fn run(common: &Common, command: &Command) -> Result<Exit> {
    match command {
        Command::Build(writing) | Command::Sync(writing) => converge::run(common, *writing, narrow),
        Command::Check => Ok(sync::verdict(
            common,
            &converge::converge(&common.project()?, converge::READ_ONLY, narrow)?,
        )),
    }
}

fn narrow(workspace: &mut Workspace) -> Result<String> {
    workspace.require_setup()?;
    let slots = workspace
        .desired()?
        .outputs
        .into_keys()
        .chain(workspace.recorded.slots());
    workspace.limit_to(
        slots
            .filter(|slot| crate::clients::is_instruction_file(&slot.path))
            .collect(),
    );
    Ok(String::new())
}
