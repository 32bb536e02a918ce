//! `context build|check|sync`: the usual plan, for the instruction files alone.

use anyhow::Result;

use super::args::{Common, Context};
use super::{Exit, converge, sync};
use crate::render::targets::INSTRUCTION_FILES;
use crate::workspace::Workspace;

pub fn run(common: &Common, command: &Context) -> Result<Exit> {
    match command {
        Context::Build(writing) | Context::Sync(writing) => converge::run(common, *writing, narrow),
        Context::Check => {
            Ok(sync::verdict(common, &converge::converge(&common.project()?, converge::READ_ONLY, narrow)?))
        }
    }
}

fn narrow(workspace: &mut Workspace) -> Result<String> {
    workspace.require_setup()?;
    let slots = workspace.desired()?.outputs.into_keys().chain(workspace.recorded.slots());
    workspace.options.only = Some(slots.filter(|slot| INSTRUCTION_FILES.contains(&&*slot.path)).collect());
    Ok(String::new())
}
