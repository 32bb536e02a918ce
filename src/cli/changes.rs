//! Prints a plan, as lines or as JSON.

use serde_json::{Value, json};

use super::Exit;
use super::args::Common;
use super::converge::Outcome;
use crate::base::{json, text, ui};
use crate::project::INTENT;
use crate::reconcile::plan::{Action, Change};

/// More changes than this are summed up; `--dry-run` lists them all.
const LISTED: usize = 12;
pub const UP_TO_DATE: &str = "Up to date.";

fn fix(outcome: &Outcome, change: &Change) -> String {
    if change.action != Action::Keep {
        return "run `orchex sync`".into();
    }
    if &*change.slot.path == INTENT {
        return "this source differs from its pin in the lock; run `orchex sync` to pin it anew, or undo the edit"
            .into();
    }
    let keep = format!("add \"{}\" to `exclude` in {INTENT}", change.slot);
    let Some(output) = outcome.desired.outputs.get(&change.slot) else {
        return format!("no longer wanted, but you changed it: delete it, or to keep it {keep}");
    };
    if let Some(obstacle) = outcome.plan.obstacles.get(&change.slot) {
        return format!("{obstacle} is in the way: move it and run `orchex sync`, or {keep}");
    }
    let package = change.package.as_deref().unwrap_or_default();
    let is_ours = outcome.plan.lock.get(&change.slot).is_some();
    let carry_over = match (&output.origin.composition, output.origin.parts.first()) {
        (Some(name), _) if is_ours => format!("`orchex facet extract --name {name}`, or "),
        _ if change.slot.path.starts_with(".claude/config/") => {
            format!("`orchex config set {} KEY VALUE`, or ", package)
        }
        (None, Some(_)) if is_ours && change.slot.place.is_some() => {
            format!(
                "move it out of the block, or into a facet that `orchex why {}` names, or ",
                change.slot.path
            )
        }
        (None, Some(part)) if is_ours => format!("make the edit in {}, or ", part.from),
        _ if !is_ours
            && change.slot.place.is_none()
            && outcome.plan.lock.packages.contains_key(package) =>
        {
            format!(
                "`orchex install {} --exclude {}`, or ",
                package,
                shell_word(&change.slot.path)
            )
        }
        _ => String::new(),
    };
    format!(
        "to keep yours, {carry_over}{keep}; to replace it after a backup, `orchex sync --force`"
    )
}

fn shell_word(path: &str) -> String {
    let short = path.strip_prefix(".claude/").unwrap_or(path);
    shlex::try_quote(short).map_or_else(|_| short.into(), Into::into)
}

pub fn to_json(outcome: &Outcome) -> Value {
    let changes = outcome.plan.changes.iter().map(|change| {
        json!({
            "path": change.slot.path,
            "entry": change.slot.place,
            "state": change.state,
            "action": change.action,
            "package": change.package,
            "fix": fix(outcome, change),
        })
    });
    json!({
        "changes": changes.collect::<Vec<_>>(),
        "conflicts": outcome.plan.conflicts().count(),
        "backups": outcome.backups.as_ref().map(|folder| folder.to_string_lossy()),
        "warnings": outcome.warnings,
    })
}

/// Each change under the name of its state. This is data, so it goes to stdout.
pub fn list(outcome: &Outcome) {
    outcome
        .plan
        .changes
        .iter()
        .for_each(|change| ui::out(line(outcome, change)));
}

pub fn line(outcome: &Outcome, change: &Change) -> String {
    let state = json::plain(&json!(change.state));
    if change.action == Action::Keep {
        // One way out a line.
        let ways = fix(outcome, change)
            .replace("`, or add ", "`,\n           or add ")
            .replace("; to ", "\n         to ");
        return format!(
            "{}{state:9}{:#}{}\n         {ways}",
            ui::RED,
            ui::RED,
            change.slot
        );
    }
    format!("{}{state:9}{:#}{}", ui::YELLOW, ui::YELLOW, change.slot)
}

/// Such as "3 files created, 1 updated".
pub fn tally(outcome: &Outcome) -> String {
    let writes = |wanted: Action| {
        let changes = outcome
            .plan
            .changes
            .iter()
            .filter(|change| change.action == wanted && change.slot.place.is_none());
        changes.count()
    };
    let entries = outcome
        .plan
        .changes
        .iter()
        .filter(|change| change.slot.place.is_some() && change.action != Action::Keep)
        .count();
    let files = [
        (Action::Create, "created"),
        (Action::Update, "updated"),
        (Action::Delete, "deleted"),
    ];
    let mut parts: Vec<String> = files
        .into_iter()
        .filter(|(action, _)| writes(*action) > 0)
        .map(|(action, done)| format!("{} {done}", text::count(writes(action), "file")))
        .collect();
    parts.extend((entries > 0).then(|| format!("{} changed", text::count(entries, "setting"))));
    parts.join(", ")
}

pub fn say_dry_run(written: usize, deleted: usize) {
    ui::say(match (written, deleted) {
        (0, 0) => "Dry run: nothing would change.".into(),
        (_, 0) => format!(
            "Dry run: {} would be written.",
            text::count(written, "file")
        ),
        (0, _) => format!(
            "Dry run: {} would be deleted.",
            text::count(deleted, "file")
        ),
        _ => format!(
            "Dry run: {} would be written and {deleted} deleted.",
            text::count(written, "file")
        ),
    });
}

/// The end of every command that writes.
pub fn report(common: &Common, outcome: &Outcome, dry_run: bool) -> Exit {
    outcome.warnings.iter().for_each(ui::warn);
    let conflicts = outcome.plan.conflicts().count();
    if common.json {
        ui::json(&to_json(outcome));
    } else if dry_run {
        list(outcome);
        let deleted = outcome
            .plan
            .writes
            .iter()
            .filter(|write| write.blob.is_none())
            .count();
        say_dry_run(outcome.plan.writes.len() - deleted, deleted);
    } else {
        if !outcome.headline.is_empty() {
            ui::say(&outcome.headline);
        }
        let done: Vec<&Change> = outcome
            .plan
            .changes
            .iter()
            .filter(|change| change.action != Action::Keep)
            .collect();
        match done.len() {
            0 if outcome.desired.outputs.is_empty() && !outcome.headline.is_empty() => {}
            0 if conflicts == 0 => ui::say(UP_TO_DATE),
            0..=LISTED => {
                for change in done {
                    let verb = format!("{}d", json::plain(&json!(change.action)));
                    ui::say(format_args!(
                        "{}{verb:9}{:#}{}",
                        ui::GREEN,
                        ui::GREEN,
                        change.slot
                    ));
                }
            }
            _ => ui::say(format_args!("{}.", tally(outcome))),
        }
        outcome.backups.iter().for_each(|folder| {
            ui::say(format_args!(
                "What was replaced is saved in {}",
                folder.display()
            ))
        });
        outcome
            .plan
            .conflicts()
            .for_each(|change| match outcome.desired.outputs.len() {
                0 => ui::say(format_args!("kept     {}, which you changed", change.slot)),
                _ => ui::say(line(outcome, change)),
            });
    }
    Exit::unless(conflicts > 0)
}
