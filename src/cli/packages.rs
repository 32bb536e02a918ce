//! `install`, `uninstall`, `enable` and `disable`.

use anyhow::Result;

use super::args::{Common, Writing};
use super::values::{Folder, Targets, Values};
use super::{Exit, converge};
use crate::model::ids::PackageId;
use crate::ops::{install, setup, switch, uninstall};

#[derive(clap::Args)]
pub struct Packages {
    /// PACKAGE for all its hooks, or PACKAGE/HOOK for one, as `orchex status` prints it
    #[arg(required = true, value_name = "PACKAGE[/HOOK]")]
    names: Vec<PackageId>,
    #[command(flatten)]
    writing: Writing,
}

#[derive(clap::Args)]
pub struct Install {
    /// PACKAGE, or SOURCE/PACKAGE where two sources offer the name
    #[arg(required = true, value_name = "PACKAGE")]
    names: Vec<PackageId>,
    #[command(flatten)]
    values: Values,
    #[command(flatten)]
    targets: Targets,
    #[command(flatten)]
    writing: Writing,
    /// Do without these outputs from now on; this is how to keep your own file of the same name
    #[arg(long, value_name = "GLOB")]
    exclude: Vec<String>,
    /// Use this catalog instead of the built-in one
    #[arg(long, visible_alias = "orchestra-dir", value_name = "SRC")]
    source: Option<String>,
}

#[derive(clap::Args)]
pub struct Uninstall {
    /// Installed packages
    #[arg(required_unless_present = "all", value_name = "PACKAGE")]
    names: Vec<PackageId>,
    /// Give the project back as it was, apart from what you have written since
    #[arg(long, conflicts_with = "names")]
    all: bool,
    #[command(flatten)]
    folder: Folder,
    #[command(flatten)]
    writing: Writing,
}

pub fn install(common: &Common, args: &Install) -> Result<Exit> {
    let Install { names, writing, .. } = args;
    converge::run(common, *writing, |workspace| {
        setup::choose_catalog(workspace, args.source.as_deref())?;
        args.targets.record(workspace);
        let scope = args.values.record(workspace)?;
        install::exclude(workspace, scope.as_ref(), names, &args.exclude);
        install::add_in(workspace, scope.as_ref(), names)
    })
}

pub fn uninstall(common: &Common, args: &Uninstall) -> Result<Exit> {
    converge::run(common, args.writing, |workspace| {
        match args.folder.scope(&workspace.project)? {
            Some(folder) => uninstall::remove_in(workspace, &folder, &args.names),
            None if args.all => Ok(uninstall::remove_all(workspace)),
            None => uninstall::remove(workspace, &args.names),
        }
    })
}

pub fn enable(common: &Common, args: &Packages) -> Result<Exit> {
    converge::run(common, args.writing, |workspace| {
        switch::enable(workspace, &args.names)
    })
}

pub fn disable(common: &Common, args: &Packages) -> Result<Exit> {
    converge::run(common, args.writing, |workspace| {
        switch::disable(workspace, &args.names)
    })
}
