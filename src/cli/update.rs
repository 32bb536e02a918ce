//! `update`: moves the pins of git sources, and syncs.

use anyhow::Result;

use super::args::{Common, Writing};
use super::values::Values;
use super::{Exit, changes, converge, diff};
use crate::base::ui;
use crate::ops::patch;
use crate::ops::pins::{self, Update};

#[derive(clap::Args)]
pub struct Args {
    /// Only this source
    source: Option<String>,
    /// Follow this branch, tag, commit or range (^1, ~1.2) from now on
    #[arg(long = "ref", value_name = "REF")]
    reference: Option<String>,
    #[command(flatten)]
    values: Values,
    #[command(flatten)]
    writing: Writing,
}

pub fn run(common: &Common, args: &Args) -> Result<Exit> {
    args.values.refuse_bare_folder()?;
    let project = common.project()?;
    let update = Update {
        source: args.source.as_deref(),
        reference: args.reference.as_deref(),
    };
    let mut outcome = converge::converge(&project, args.writing, |workspace| {
        args.values.record(workspace)?;
        pins::update(workspace, update)
    })?;

    if args.writing.dry_run && !common.json {
        ui::out(std::mem::take(&mut outcome.headline));
        diff::print(&patch::of(&project, &outcome)?);
    }
    Ok(changes::report(common, &outcome, args.writing.dry_run))
}
