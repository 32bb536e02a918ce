//! `patch`: keeps hand edits of outputs as patches.

use anyhow::Result;

use super::Exit;
use super::args::Common;

#[derive(clap::Args)]
pub struct Args {}

pub fn run(_common: &Common, _args: &Args) -> Result<Exit> {
    Ok(Exit::FAILED)
}
