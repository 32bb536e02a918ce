//! Gives the branch, the changed files and the last commits with each prompt. Off by default.

use anyhow::Result;
use serde::Deserialize;

use crate::base::git;
use crate::guard;
use crate::hooks::context::Context;
use crate::model::reply::Reply;

const FILES_SHOWN: usize = 20;

#[derive(Default, Deserialize)]
struct Settings {
    git_context: bool,
}

pub fn run(context: &Context) -> Result<Reply> {
    let settings: Settings = context.resolved.config(guard::PACKAGE);
    if !settings.git_context || context.event.is_task_notification() {
        return Ok(Reply::default());
    }

    let git = |arguments: &[&str]| git::ask_quickly(&context.project.root, arguments);
    let Some(status) = git(&["status", "--short", "--branch"]) else {
        return Ok(Reply::default());
    };
    // The first line names the branch.
    let status: Vec<&str> = status.lines().take(1 + FILES_SHOWN).collect();
    let commits = git(&["log", "--oneline", "--no-color", "-3"]).unwrap_or_default();
    Ok(Reply::context(format!(
        "[orchex] Git:\n{}\n{commits}",
        status.join("\n")
    )))
}
