//! `import`.

use std::path::PathBuf;

use anyhow::Result;

use super::addition::finish;
use crate::author::{self, addition::Addition};
use crate::base::path;
use crate::cli::args::Common;
use crate::cli::{Exit, changes};

#[derive(clap::Args)]
pub struct Import {
    /// The new package's name
    #[arg(long, value_name = "PACKAGE")]
    name: String,
    /// The catalog's folder, made if need be
    #[arg(long, value_name = "CATALOG")]
    into: PathBuf,
    /// Show what would change, and change nothing
    #[arg(long)]
    dry_run: bool,
}

pub fn import(common: &Common, args: &Import) -> Result<Exit> {
    let Import { name, into, .. } = args;
    path::check_name(name)?;
    let root = std::path::absolute(into)?;

    let imported = author::import::package(&common.project()?, name)?;
    changes::warn(&imported.warnings);

    let into = into.display();
    let next = format!("Next: `orchex source add {into}`, then `orchex install {name}`.");
    finish(common, &root, args.dry_run, &next, |_| {
        Ok(Addition::of(imported.files))
    })
}
