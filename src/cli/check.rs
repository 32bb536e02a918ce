//! `check`: fails if a sync has anything to do or to report.

use anyhow::Result;

use super::args::Common;
use super::changes::{self, PlanJson};
use super::{Exit, author};
use crate::base::{text, ui};
use crate::ops::transaction::{self, Outcome};
use crate::project::INTENT;

#[derive(clap::Args, Default)]
pub struct Args {}

pub fn run(common: &Common, _args: &Args) -> Result<Exit> {
    let project = common.project()?;
    if let Some(catalog) = author::catalog_here(common)? {
        // At the root of a project, `check` is always about the project.
        let is_project = catalog.root == project.root && project.path(INTENT).exists();
        if !is_project {
            return author::check(common, &catalog);
        }
    }
    Ok(verdict(common, &transaction::check(&project)?))
}

pub fn verdict(common: &Common, outcome: &Outcome) -> Exit {
    changes::warn(&outcome.warnings);
    let has_changes = !outcome.plan.changes.is_empty();
    if common.json {
        ui::json(&PlanJson::of(outcome));
    } else if has_changes {
        changes::list(outcome);
        let stale = outcome.plan.carried_out().count();
        if stale > 0 {
            ui::say(format_args!(
                "{} out of date. Run `orchex sync` and commit the result.",
                text::count(stale, "item")
            ));
        }
    } else {
        ui::say(changes::UP_TO_DATE);
    }
    Exit::unless(has_changes)
}
