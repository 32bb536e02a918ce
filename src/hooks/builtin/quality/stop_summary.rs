//! At the end of a turn, tells the user what is still unfinished.
//!
//! The model is told nothing: context here would force it into another turn.

use anyhow::Result;

use super::is_code;
use crate::base::{process, text};
use crate::hooks::builtin::core::plans::Status;
use crate::hooks::builtin::core::task_state;
use crate::hooks::context::Context;
use crate::hooks::journal::Milestone;
use crate::model::reply::Reply;

const LAST_SUMMARY: &str = "summary";
const FILES_SHOWN: usize = 5;

pub fn run(context: &Context) -> Result<Reply> {
    if context.event.is_reentrant_stop() || context.event.has_background_agents() {
        return Ok(Reply::default());
    }

    let unfinished = unfinished(context);
    let mut summary = format!("orchex: {}.", unfinished.join(", "));
    let mut untested = context.journal().since(Milestone::Tested, is_code).files;
    untested.truncate(FILES_SHOWN);
    if !untested.is_empty() {
        let files = untested.join(", ");
        summary = format!("{summary} Lint and test still to run for {files}.");
    }

    if context.session.get(LAST_SUMMARY).as_ref() == Some(&summary) {
        return Ok(Reply::default());
    }
    context.session.put(LAST_SUMMARY, &summary);
    if unfinished.is_empty() {
        return Ok(Reply::default());
    }
    Ok(Reply::notice(summary))
}

/// Phrases such as "2 open tasks", for each count that is not zero.
fn unfinished(context: &Context) -> Vec<String> {
    let uncommitted = git(context, &["status", "--porcelain"]).lines().count();
    let counts = [
        (context.journal().files().len(), "edited file"),
        (uncommitted, "uncommitted change"),
        (unpushed_commits(context), "unpushed commit"),
        (open_tasks(context), "open task"),
    ];
    counts
        .into_iter()
        .filter(|(count, _)| *count > 0)
        .map(|(count, noun)| text::count(count, noun))
        .collect()
}

fn unpushed_commits(context: &Context) -> usize {
    if git(context, &["remote"]).is_empty() {
        return 0;
    }
    let query = ["rev-list", "--count", "HEAD", "--not", "--remotes"];
    git(context, &query).trim().parse().unwrap_or(0)
}

fn open_tasks(context: &Context) -> usize {
    // The task-state hook has reported a plan that cannot be read.
    let tasks = task_state::Settings::of(context)
        .tasks(context)
        .unwrap_or_default();
    tasks
        .iter()
        .filter(|task| task.status != Status::Done)
        .count()
}

fn git(context: &Context, arguments: &[&str]) -> String {
    process::git_query(&context.project.root, arguments).unwrap_or_default()
}
