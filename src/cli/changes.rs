//! Prints a plan, as lines or as JSON.

use std::path::Path;

use serde::Serialize;

use super::args::Common;
use super::{Exit, advice};
use crate::base::diagnostic::Diagnostic;
use crate::base::path::RelPath;
use crate::base::text;
use crate::base::ui::{self, GREEN, RED, YELLOW};
use crate::model::place::Place;
use crate::ops::transaction::Outcome;
use crate::reconcile::plan::{Action, Change, Plan, State};

/// More changes than this are summed up; `--dry-run` lists them all.
const LISTED: usize = 12;
pub const UP_TO_DATE: &str = "Up to date.";

/// The JSON output of every command that makes a plan.
#[derive(Serialize)]
pub struct PlanJson {
    changes: Vec<ChangeJson>,
    conflicts: usize,
    backups: Option<String>,
    warnings: Vec<Diagnostic>,
}

#[derive(Serialize)]
struct ChangeJson {
    path: RelPath,
    entry: Option<Place>,
    state: State,
    action: Action,
    package: Option<String>,
    fix: String,
}

impl PlanJson {
    pub fn of(outcome: &Outcome) -> Self {
        let changes = outcome.plan.changes.iter().map(|change| ChangeJson {
            path: change.slot.path.clone(),
            entry: change.slot.place.clone(),
            state: change.state,
            action: change.action,
            package: change.package.clone(),
            fix: advice::fix(outcome, change, &advice::ONE_LINE),
        });
        let backups = outcome.backups.as_ref();
        Self {
            changes: changes.collect(),
            conflicts: outcome.plan.conflicts().count(),
            backups: backups.map(|folder| folder.display().to_string()),
            warnings: outcome.warnings.clone(),
        }
    }
}

/// The end of every command that writes.
pub fn report(common: &Common, outcome: &Outcome, dry_run: bool) -> Exit {
    warn(&outcome.warnings);
    if common.json {
        ui::json(&PlanJson::of(outcome));
    } else if dry_run {
        preview(outcome);
    } else {
        say_done(outcome);
    }
    Exit::unless(outcome.plan.conflicts().next().is_some())
}

pub fn warn(warnings: &[Diagnostic]) {
    for warning in warnings {
        ui::warn(warning);
    }
}

/// Prints each change under the name of its state. This is data, so it goes to stdout.
pub fn list(outcome: &Outcome) {
    for change in &outcome.plan.changes {
        ui::out(line(outcome, change));
    }
}

fn line(outcome: &Outcome, change: &Change) -> String {
    let state = change.state.as_ref();
    let slot = &change.slot;
    if change.action == Action::Keep {
        let ways = advice::fix(outcome, change, &advice::LINES);
        format!("{RED}{state:9}{RED:#}{slot}\n         {ways}")
    } else {
        format!("{YELLOW}{state:9}{YELLOW:#}{slot}")
    }
}

/// What a run would do. The summary comes last, where a long list leaves it on the screen.
fn preview(outcome: &Outcome) {
    let plan = &outcome.plan;
    list(outcome);
    let deleted = plan.writes.iter().filter(|it| it.data.is_none()).count();
    say_dry_run(plan.writes.len() - deleted, deleted);
    if !outcome.headline.is_empty() {
        let headline = outcome.headline.replace('\n', "\n  ");
        ui::say(format_args!("The real run would report:\n  {headline}"));
    }
}

pub fn say_dry_run(written: usize, deleted: usize) {
    let files = |count| text::count(count, "file");
    let effect = match (written, deleted) {
        (0, 0) => "nothing would change".into(),
        (_, 0) => format!("{} would be written", files(written)),
        (0, _) => format!("{} would be deleted", files(deleted)),
        _ => format!("{} would be written and {deleted} deleted", files(written)),
    };
    ui::say(format_args!("Dry run: {effect}."));
}

pub fn say_backups(folder: Option<&Path>) {
    if let Some(folder) = folder {
        let folder = folder.display();
        ui::say(format_args!("What was replaced is saved in {folder}"));
    }
}

fn say_done(outcome: &Outcome) {
    let plan = &outcome.plan;
    let has_headline = !outcome.headline.is_empty();
    let has_left = outcome.has_left;
    if has_headline {
        ui::say(&outcome.headline);
    }

    if plan.changes.is_empty() && !(has_left && has_headline) {
        ui::say(UP_TO_DATE);
    } else if plan.carried_out().count() > LISTED {
        ui::say(format_args!("{}.", tally(plan)));
        say_new_blocks(plan);
    } else {
        for change in plan.carried_out() {
            let verb = past_tense(change.action);
            ui::say(format_args!("{GREEN}{verb:9}{GREEN:#}{}", change.slot));
        }
    }

    say_backups(outcome.backups.as_deref());
    for change in plan.conflicts() {
        if has_left {
            let verb = past_tense(change.action);
            ui::say(format_args!("{verb:9}{}, which you changed", change.slot));
        } else {
            ui::say(line(outcome, change));
        }
    }
}

/// A tally would hide that files such as `.prettierignore`, which are the user's, were edited.
fn say_new_blocks(plan: &Plan) {
    let files: Vec<&str> = plan
        .carried_out()
        .filter(|it| it.action == Action::Create && matches!(it.slot.place, Some(Place::Block)))
        .map(|it| &*it.slot.path)
        .collect();
    if !files.is_empty() {
        let files = text::first_few(&files, LISTED);
        ui::say(format_args!("Added a marked block to {files}."));
    }
}

/// Such as "3 files created, 1 setting changed".
pub fn tally(plan: &Plan) -> String {
    let (files, entries): (Vec<&Change>, Vec<&Change>) = plan
        .carried_out()
        .partition(|change| change.slot.place.is_none());

    let mut parts = Vec::new();
    for action in [Action::Create, Action::Update, Action::Delete] {
        let count = files.iter().filter(|file| file.action == action).count();
        if count > 0 {
            let counted = text::count(count, "file");
            parts.push(format!("{counted} {}", past_tense(action)));
        }
    }
    if !entries.is_empty() {
        parts.push(format!("{} changed", text::count(entries.len(), "setting")));
    }
    parts.join(", ")
}

fn past_tense(action: Action) -> &'static str {
    match action {
        Action::Create => "created",
        Action::Update => "updated",
        Action::Delete => "deleted",
        Action::Keep => "kept",
    }
}
