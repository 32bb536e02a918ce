//! `check` in a catalog.

use anyhow::Result;

use crate::author::validate;
use crate::base::{text, ui};
use crate::cli::Exit;
use crate::cli::args::Common;
use crate::project::Project;

pub fn check(common: &Common, catalog: &Project) -> Result<Exit> {
    let findings = validate::catalog(catalog)?;
    for warning in &findings.warnings {
        ui::warn(warning);
    }

    if common.json {
        ui::json(&findings);
    } else if findings.errors.is_empty() {
        let packages = text::count(findings.packages, "package");
        ui::say(format_args!("The catalog is sound: {packages}."));
    } else {
        for error in &findings.errors {
            ui::out(error);
        }
    }
    Ok(Exit::unless(!findings.errors.is_empty()))
}
