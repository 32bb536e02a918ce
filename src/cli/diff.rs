//! `diff`: the plan as text.

use anyhow::Result;
use serde::Serialize;

use super::Exit;
use super::args::Common;
use super::changes::{self, PlanJson};
use crate::base::ui;
use crate::ops::{patch, transaction};

#[derive(Serialize)]
struct DiffJson<'a> {
    #[serde(flatten)]
    plan: PlanJson,
    diff: &'a str,
}

pub fn run(common: &Common) -> Result<Exit> {
    let project = common.project()?;
    let outcome = transaction::check(&project)?;
    changes::warn(&outcome.warnings);

    let patch = patch::of(&project, &outcome)?;
    if common.json {
        ui::json(&DiffJson {
            plan: PlanJson::of(&outcome),
            diff: &patch,
        });
    } else {
        changes::list(&outcome);
        print(&patch);
    }
    Ok(Exit::unless(!outcome.plan.changes.is_empty()))
}

pub fn print(patch: &str) {
    for line in patch.lines() {
        let style = if line.starts_with("+++") || line.starts_with("--- ") {
            ui::BOLD
        } else if line.starts_with('+') {
            ui::GREEN
        } else if line.starts_with('-') {
            ui::RED
        } else {
            anstyle::Style::new()
        };
        ui::out(format_args!("{style}{line}{style:#}"));
    }
}
