//! `doctor`.

use anyhow::{Result, bail};

use super::Exit;
use super::args::Common;

#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: &Common, _: &Args) -> Result<Exit> {
    bail!("not built yet")
}
