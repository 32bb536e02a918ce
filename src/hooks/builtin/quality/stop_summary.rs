//! At the end of a turn, tells the user what the session has left unfinished, when that has grown.
//!
//! The model is told nothing: context here would force it into another turn.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::is_code;
use crate::base::{git, text};
use crate::hooks::builtin::core::plans::Status;
use crate::hooks::builtin::core::task_state;
use crate::hooks::context::Context;
use crate::hooks::journal::Milestone;
use crate::model::reply::Reply;

const LAST_SUMMARY: &str = "summary";
const FILES_SHOWN: usize = 5;

#[derive(Default, Serialize, Deserialize)]
struct Unfinished {
    /// Of the files that the session has edited.
    uncommitted: Vec<String>,
    /// Of those, the code that has changed since the last passing test run.
    untested: Vec<String>,
    unpushed_commits: usize,
    open_tasks: usize,
}

pub fn run(context: &Context) -> Result<Reply> {
    if context.event.is_reentrant_stop() || context.event.has_background_agents() {
        return Ok(Reply::default());
    }
    // A session that has only read and planned leaves things as the user knows them.
    let plan = task_state::Settings::of(context).plans_file;
    let mut edited = context.journal().files();
    edited.retain(|file| *file != plan);
    if edited.is_empty() {
        return Ok(Reply::default());
    }

    let now = Unfinished::find(context, edited);
    let stored = context.session.get(LAST_SUMMARY).unwrap_or_default();
    let before: Unfinished = serde_json::from_str(&stored).unwrap_or_default();
    let state = serde_json::to_string(&now)?;
    if state != stored {
        context.session.put(LAST_SUMMARY, &state);
    }
    if !now.adds_to(&before) {
        return Ok(Reply::default());
    }
    Ok(Reply::notice(now.summary()))
}

impl Unfinished {
    fn find(context: &Context, edited: Vec<&str>) -> Self {
        let uncommitted = uncommitted(context, edited);
        let is_loose_code = |file: &str| is_code(file) && uncommitted.contains(&file);
        let untested = context.journal().since(Milestone::Tested, is_loose_code);
        Self {
            untested: untested.files.into_iter().map(String::from).collect(),
            uncommitted: uncommitted.into_iter().map(String::from).collect(),
            unpushed_commits: unpushed_commits(context),
            open_tasks: open_tasks(context),
        }
    }

    fn adds_to(&self, before: &Self) -> bool {
        let has_new = |now: &[String], old: &[String]| now.iter().any(|file| !old.contains(file));
        has_new(&self.uncommitted, &before.uncommitted)
            || has_new(&self.untested, &before.untested)
            || self.unpushed_commits > before.unpushed_commits
            || self.open_tasks > before.open_tasks
    }

    fn summary(&self) -> String {
        let counts = [
            (self.uncommitted.len(), "edited file", " uncommitted"),
            (self.unpushed_commits, "unpushed commit", ""),
            (self.open_tasks, "open task", ""),
        ];
        let phrases: Vec<String> = counts
            .into_iter()
            .filter(|(count, ..)| *count > 0)
            .map(|(count, noun, state)| text::count(count, noun) + state)
            .collect();
        let summary = format!("orchex: {}.", phrases.join(", "));
        if self.untested.is_empty() {
            return summary;
        }
        let shown = &self.untested[..self.untested.len().min(FILES_SHOWN)];
        format!("{summary} No passing test run covers {}.", shown.join(", "))
    }
}

/// Those of `files` that differ from the last commit. Outside a repository that is all of them.
fn uncommitted<'a>(context: &Context, mut files: Vec<&'a str>) -> Vec<&'a str> {
    let paths: Vec<String> = files
        .iter()
        .map(|file| format!(":(literal){file}"))
        .collect();
    let mut query = vec!["status", "--porcelain", "-z", "-uall", "--no-renames", "--"];
    query.extend(paths.iter().map(String::as_str));
    let Some(status) = git::ask_quickly(&context.project.root, &query) else {
        return files;
    };

    // Git names each file from the top of the repository, which may lie above the project.
    let prefix = if context.project.root.join(".git").exists() {
        String::new()
    } else {
        git::ask_quickly(&context.project.root, &["rev-parse", "--show-prefix"]).unwrap_or_default()
    };
    let prefix = prefix.trim_end_matches('\n');
    let changed: Vec<&str> = status
        .split('\0')
        .filter_map(|entry| entry.get("XY ".len()..)?.strip_prefix(prefix))
        .collect();
    files.retain(|file| changed.contains(file));
    files
}

fn unpushed_commits(context: &Context) -> usize {
    let ask = |query: &[&str]| git::ask_quickly(&context.project.root, query).unwrap_or_default();
    if ask(&["remote"]).is_empty() {
        return 0;
    }
    let query = ["rev-list", "--count", "HEAD", "--not", "--remotes"];
    ask(&query).trim().parse().unwrap_or(0)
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
