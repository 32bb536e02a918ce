//! At the end of a turn, tells the user what is still loose. Context here would force another turn, so there is none.

use anyhow::Result;

use super::is_code;
use crate::base::{process, text};
use crate::hooks::builtin::core::plans::Status;
use crate::hooks::builtin::core::task_state;
use crate::hooks::context::Context;
use crate::model::reply::Reply;

pub fn run(context: &Context) -> Result<Reply> {
    if context.event.is_reentrant_stop() || context.event.has_background_agents() {
        return Ok(Reply::default());
    }
    let git = |arguments: &[&str]| {
        process::git_query(&context.project.root, arguments).unwrap_or_default()
    };
    let uncommitted = git(&["status", "--porcelain"]).lines().count();
    let has_remote = !git(&["remote"]).is_empty();
    let unpushed = if has_remote {
        git(&["rev-list", "--count", "HEAD", "--not", "--remotes"])
            .trim()
            .parse()
            .unwrap_or(0)
    } else {
        0
    };
    // task-state has reported a plan that cannot be read.
    let tasks = task_state::Settings::of(context)
        .tasks(context)
        .unwrap_or_default();
    let open = tasks
        .iter()
        .filter(|task| task.status != Status::Done)
        .count();
    let counts = [
        (context.journal().files().len(), "edited file"),
        (uncommitted, "uncommitted change"),
        (unpushed, "unpushed commit"),
        (open, "open task"),
    ];
    let parts: Vec<String> = counts
        .iter()
        .filter(|(count, _)| *count > 0)
        .map(|(count, noun)| text::count(*count, noun))
        .collect();

    let mut summary = format!("orchex: {}.", parts.join(", "));
    let untested = context.journal().since("tested", is_code).files;
    if !untested.is_empty() {
        summary = format!(
            "{summary} Lint and test still to run for {}.",
            untested[..untested.len().min(5)].join(", ")
        );
    }
    if context.session.get("summary").as_ref() == Some(&summary) {
        return Ok(Reply::default());
    }
    context.session.put("summary", &summary);
    Ok(if parts.is_empty() {
        Reply::default()
    } else {
        Reply::notice(summary)
    })
}
