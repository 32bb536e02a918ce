//! `check` in a catalog.

use anyhow::Result;

use crate::author::validate;
use crate::base::{text, ui};
use crate::cli::args::Common;
use crate::cli::check::TITLE;
use crate::cli::github::{Annotator, Level};
use crate::cli::{Exit, changes};
use crate::project::Project;

pub fn check(common: &Common, catalog: &Project) -> Result<Exit> {
    let findings = validate::catalog(catalog)?;
    changes::warn(&findings.warnings);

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

pub fn annotate(catalog: &Project) -> Result<Exit> {
    let annotator = Annotator::of(catalog);
    let findings = annotator.noting_failure(TITLE, validate::catalog(catalog))?;
    for error in &findings.errors {
        annotator.diagnostic(Level::Error, TITLE, error);
    }
    for warning in &findings.warnings {
        annotator.diagnostic(Level::Warning, TITLE, warning);
    }
    Ok(Exit::unless(!findings.errors.is_empty()))
}
