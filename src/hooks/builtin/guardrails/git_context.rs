//! Gives the branch, the changed files and the last commits with each prompt. Off by default.

use anyhow::Result;
use serde::Deserialize;

use crate::base::process;
use crate::hooks::context::Context;
use crate::model::reply::Reply;

#[derive(Default, Deserialize)]
struct Settings {
    git_context: bool,
}

pub fn run(context: &Context) -> Result<Reply> {
    if !context
        .resolved
        .config::<Settings>(super::PACKAGE)
        .git_context
        || context.event.is_task_notification()
    {
        return Ok(Reply::default());
    }
    let git = |arguments: &[&str]| process::git_query(&context.project.root, arguments);
    let Some(status) = git(&["status", "--short", "--branch"]) else {
        return Ok(Reply::default());
    };
    let commits = git(&["log", "--oneline", "--no-color", "-3"]).unwrap_or_default();
    Ok(Reply::context(format!(
        "[orchex] Git:\n{}\n{commits}",
        status.lines().take(21).collect::<Vec<_>>().join("\n")
    )))
}
