//! `add`: a source and its packages in one step.

use anyhow::Result;

use super::args::{Common, Writing};
use super::values::Values;
use super::{Exit, converge};
use crate::ops::add::{self, Wanted};

#[derive(clap::Args)]
pub struct Args {
    /// A folder, a git URL, owner/repo[/path], any git form with @REF, or a browser's URL
    address: String,
    /// Packages, plugins or single skills [default: the only package]
    #[arg(value_name = "NAME")]
    names: Vec<String>,
    #[command(flatten)]
    values: Values,
    #[command(flatten)]
    writing: Writing,
}

pub fn run(common: &Common, args: &Args) -> Result<Exit> {
    converge::run(common, args.writing, |workspace| {
        let scope = args.values.record(workspace)?;
        let wanted = Wanted {
            address: &args.address,
            names: &args.names,
            scope: scope.as_ref(),
        };
        add::add(workspace, &wanted)
    })
}
