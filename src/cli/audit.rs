//! `audit`: lists what can run in a project, and holds it against requirements.

use anyhow::Result;

use super::Exit;
use super::args::Common;

#[derive(clap::Args)]
pub struct Args {}

pub fn run(_common: &Common, _args: &Args) -> Result<Exit> {
    Ok(Exit::FAILED)
}
