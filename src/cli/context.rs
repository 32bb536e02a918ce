//! `context build|check|sync`: the usual plan, for the instruction files alone.

use anyhow::Result;

use super::args::{Common, Writing};
use super::{Exit, check, converge};
use crate::clients;
use crate::ops::transaction;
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
        Command::Build(writing) | Command::Sync(writing) => {
            converge::run(common, *writing, only_instructions)
        }
        Command::Check => {
            let outcome = transaction::preview(&common.project()?, only_instructions)?;
            Ok(check::verdict(common, &outcome))
        }
    }
}

fn only_instructions(workspace: &mut Workspace) -> Result<String> {
    workspace.require_setup()?;
    let mut slots = workspace.recorded.slots();
    slots.extend(workspace.desired()?.outputs.into_keys());
    slots.retain(|slot| clients::is_instruction_file(&slot.path));
    workspace.limit_to(slots);
    Ok(String::new())
}
