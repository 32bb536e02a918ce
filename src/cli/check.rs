//! `check`: fails if a sync has anything to do or to report.

use anyhow::Result;

use super::args::Common;
use super::changes::{self, PlanJson};
use super::github::{Annotator, Formatting, Level};
use super::{Exit, advice, author, until_exit};
use crate::base::diagnostic::Location;
use crate::base::{text, ui};
use crate::ops::transaction::{self, Outcome};
use crate::project::{INTENT, Project};
use crate::reconcile::plan::Change;

pub const TITLE: &str = "orchex check";

#[derive(clap::Args, Default)]
pub struct Args {
    #[command(flatten)]
    formatting: Formatting,
}

pub fn run(common: &Common, args: &Args) -> Result<Exit> {
    let is_github = args.formatting.is_github(common)?;
    let project = common.project()?;
    if let Some(catalog) = author::catalog_here(common)? {
        // At the root of a project, `check` is always about the project.
        let is_project = catalog.root == project.root && project.path(INTENT).exists();
        if !is_project && is_github {
            return author::annotate(&catalog);
        }
        if !is_project {
            return author::check(common, &catalog);
        }
    }
    if is_github {
        return annotate(&project);
    }
    Ok(verdict(common, until_exit(transaction::check(&project)?)))
}

fn annotate(project: &Project) -> Result<Exit> {
    let annotator = Annotator::of(project);
    let outcome = annotator.noting_failure(TITLE, transaction::check(project))?;
    for change in &outcome.plan.changes {
        let Change { slot, state, .. } = change;
        let fix = advice::fix(&outcome, change, &advice::ONE_LINE);
        let message = format!("{} {slot}: {fix}", state.as_ref());
        let at = Location::file(&slot.path);
        annotator.print(Level::Error, TITLE, Some(&at), message);
    }
    for warning in &outcome.warnings {
        annotator.diagnostic(Level::Warning, TITLE, warning);
    }
    if outcome.plan.changes.is_empty() {
        ui::say(changes::UP_TO_DATE);
    }
    Ok(Exit::unless(!outcome.plan.changes.is_empty()))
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
