//! A plan, checkpoints and handoffs that still lie in `.claude/`.

use super::checker::Checker;
use super::finding::FindingId;
use crate::base::git;
use crate::hooks::builtin::core::places::{self, FOLDERS, PLAN, PLAN_ARCHIVE, Place};
use crate::hooks::builtin::core::task_state::Settings;

pub fn check(checker: &Checker) {
    if checker.is_user_tier() || checker.resolved.package(places::PACKAGE).is_none() {
        return;
    }
    check_plan(checker);
    for folder in &FOLDERS {
        if folder.has_former(&checker.project) {
            let fix = format!("run `mkdir -p docs && {}`", move_command(checker, folder));
            report(checker, folder, &fix);
        }
    }
}

fn check_plan(checker: &Checker) {
    let project = &checker.project;
    if !PLAN.has_former(project) {
        return;
    }
    let in_use = Settings::resolve(&checker.resolved).plans_file;
    if in_use != PLAN.former && in_use != PLAN.usual {
        return;
    }

    let mut commands = vec![move_command(checker, &PLAN)];
    if PLAN_ARCHIVE.has_former(project) && !PLAN_ARCHIVE.has_usual(project) {
        commands.push(move_command(checker, &PLAN_ARCHIVE));
    }
    let mut fix = format!("run `{}`", commands.join(" && "));
    if in_use == PLAN.former
        && let Some(file) = places::file_that_sets_plan(&checker.resolved)
    {
        // The project has chosen this place, and its Plans.md is about something else.
        if PLAN.has_usual(project) {
            return;
        }
        fix = format!("remove `plans_file` from {file}, and {fix}");
    }
    report(checker, &PLAN, &fix);
}

/// `how_to_move` holds only while the usual place is free.
fn report(checker: &Checker, place: &Place, how_to_move: &str) {
    let Place { subject, usual, .. } = place;
    let (message, fix) = if place.has_usual(&checker.project) {
        (
            format!("this is no longer used, because {usual} exists and now holds {subject}"),
            format!("move what you still need into {usual}, and delete this"),
        )
    } else {
        (
            format!("Claude Code asks for approval of each edit to {subject} in .claude/"),
            format!("in the project's root, {how_to_move}"),
        )
    };
    let site = checker.site(&checker.project.path(place.former));
    checker.report(FindingId::FormerPlace, &site, message, fix);
}

/// `git mv` refuses what git does not track.
fn move_command(checker: &Checker, place: &Place) -> String {
    let [from, to] = [place.former, place.usual].map(|path| path.trim_end_matches('/'));
    let tracked = git::ask_quickly(&checker.project.root, &["ls-files", "--", from]);
    let program = if tracked.unwrap_or_default().is_empty() {
        "mv"
    } else {
        "git mv"
    };
    format!("{program} {from} {to}")
}
