//! `sync`, `sync --hook` and `check`.

use anyhow::Result;
use serde_json::json;

use super::args::{Common, Writing};
use super::converge::{self, Outcome};
use super::{Exit, author, changes};
use crate::base::{text, ui};
use crate::clients::ClientId;
use crate::project::{INTENT, Project};
use crate::reconcile::plan::Action;
use crate::reconcile::stat_cache;
use crate::source::Access;

pub fn outcome(project: &Project, writing: Writing) -> Result<Outcome> {
    if !writing.dry_run && stat_cache::is_fresh(project) {
        return Ok(Outcome::default());
    }
    converge::converge(project, writing, |workspace| {
        workspace.require_setup().map(|()| String::new())
    })
}

pub fn sync(common: &Common, writing: Writing) -> Result<Exit> {
    Ok(changes::report(
        common,
        &outcome(&common.project()?, writing)?,
        writing.dry_run,
    ))
}

pub fn check(common: &Common) -> Result<Exit> {
    let project = common.project()?;
    // At the root of a project, `check` is always about the project.
    let is_set_up = project.path(INTENT).exists();
    let catalog =
        author::catalog_here(common)?.filter(|catalog| !is_set_up || catalog.root != project.root);
    match catalog {
        Some(catalog) => author::check(common, &catalog),
        None => Ok(verdict(common, &converge::preview(&project)?)),
    }
}

pub fn verdict(common: &Common, outcome: &Outcome) -> Exit {
    outcome.warnings.iter().for_each(ui::warn);
    let (all, conflicts) = (outcome.plan.changes.len(), outcome.plan.conflicts().count());
    if common.json {
        ui::json(&changes::to_json(outcome));
    } else if all == 0 {
        ui::say(changes::UP_TO_DATE);
    } else {
        changes::list(outcome);
        if all > conflicts {
            ui::say(format_args!(
                "{} out of date. Run `orchex sync` and commit the result.",
                text::count(all - conflicts, "item")
            ));
        }
    }
    Exit::unless(all > 0)
}

/// Silent when there is nothing to say; otherwise one JSON object with a one-line message.
pub fn as_hook(project: Result<Project>, client: ClientId, writing: Writing) -> Exit {
    let writing = Writing {
        access: Access::Unattended,
        ..writing
    };
    let known = project.as_ref().ok().cloned();
    let synced = project.and_then(|project| {
        if project.path(INTENT).exists() {
            outcome(&project, writing)
        } else {
            Ok(Outcome::default())
        }
    });
    let (message, reload_skills) = match &synced {
        Ok(outcome) => {
            let mut written = outcome
                .plan
                .changes
                .iter()
                .filter(|change| change.action != Action::Keep);
            (
                summary(outcome),
                written.any(|change| {
                    [".claude/skills/", ".claude/commands/"]
                        .iter()
                        .any(|folder| change.slot.path.starts_with(folder))
                }),
            )
        }
        Err(error) => (
            format!(
                "could not sync: {}.{}",
                format!("{error:#}").trim_end().trim_end_matches('.'),
                known.map(hooks_off).unwrap_or_default()
            ),
            false,
        ),
    };
    if !message.is_empty() {
        let mut reply = json!({ "systemMessage": format!("orchex: {}", message.split_whitespace().collect::<Vec<_>>().join(" ")) });
        // Codex would drop the whole answer over a field that it does not know.
        if reload_skills && client == ClientId::Claude {
            reply["hookSpecificOutput"] =
                json!({ "hookEventName": "SessionStart", "reloadSkills": true });
        }
        ui::raw(format!("{reply}\n").as_bytes());
    }
    Exit::DONE
}

fn summary(outcome: &Outcome) -> String {
    let (unpinned, kept): (Vec<_>, Vec<_>) = outcome
        .plan
        .conflicts()
        .map(|change| change.slot.to_string())
        .partition(|slot| slot.starts_with(INTENT));
    let mut parts = vec![outcome.headline.clone(), changes::tally(outcome)];
    if !kept.is_empty() {
        parts.push(format!(
            "kept your version of {}, see `orchex check`",
            text::clip(&kept.join(", "), 300)
        ));
    }
    parts.extend(
        unpinned
            .iter()
            .map(|slot| format!("{slot} was edited, and its old pin holds until `orchex sync`")),
    );
    parts.extend(
        outcome
            .backups
            .iter()
            .map(|folder| format!("backups in {}", folder.display())),
    );
    parts.extend(outcome.warnings.iter().take(3).map(ToString::to_string));
    parts.retain(|part| !part.is_empty());
    parts.join("; ")
}

fn hooks_off(project: Project) -> String {
    let resolved = crate::resolve::Resolved::load(project);
    if resolved.off.is_empty() {
        String::new()
    } else {
        format!(" The hooks of {} are off.", resolved.off.join(", "))
    }
}
