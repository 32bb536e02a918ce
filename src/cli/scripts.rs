//! `scripts`, `run` and `root`.

use std::ffi::OsString;

use anyhow::Result;
use serde::Serialize;

use super::Exit;
use super::args::Common;
use crate::author::folders;
use crate::author::scripts::{self, OfferedScript};
use crate::base::ui;
use crate::model::ids::PackageId;

#[derive(Serialize)]
struct Listing {
    scripts: Vec<OfferedScript>,
}

pub fn list(common: &Common, package: Option<&str>) -> Result<Exit> {
    let package = package.map(PackageId::from);
    let scripts = scripts::offered(&common.project()?, package.as_ref())?;
    if common.json {
        ui::json(&Listing { scripts });
    } else if scripts.is_empty() {
        ui::say("No package offers a script.");
    } else {
        let rows: Vec<_> = scripts
            .into_iter()
            .map(|script| vec![script.package, script.name, script.description])
            .collect();
        ui::table(&["PACKAGE", "SCRIPT", "DESCRIPTION"], &rows);
    }
    Ok(Exit::DONE)
}

pub fn run(common: &Common, package: &str, name: &str, arguments: &[OsString]) -> Result<Exit> {
    let status = scripts::run(&common.project()?, &package.into(), name, arguments)?;
    Ok(Exit::of_child(status.code()))
}

/// Prints a plugin's folder, or runs a command that needs it.
pub fn root(common: &Common, package: &str, words: &[String]) -> Result<Exit> {
    let found = folders::of_package(&common.project()?, package)?;
    let Some((program, arguments)) = words.split_first() else {
        ui::out(found.root.display());
        return Ok(Exit::DONE);
    };
    let status = folders::run_with(&found, program, arguments)?;
    Ok(Exit::of_child(status.code()))
}
