//! Runs the checks of guards, after an edit and before a stop.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::work_tree;
use crate::base::path::RelPath;
use crate::base::process::{self, Finished};
use crate::base::text;
use crate::guard::own::{self, Check, Guard, Home};
use crate::guard::shell;
use crate::hooks::context::Context;
use crate::hooks::journal::{self, Milestone};
use crate::model::level::Level;
use crate::model::reply::Reply;
use crate::model::tool_name::ToolName;

/// Holds the work tree's fingerprint from before the first shell command since the last check.
const BASELINE: &str = "work-tree";
/// Stands for a fingerprint that could not be taken, and equals none.
const UNKNOWN: &str = "unknown";
const AFTER_EDIT_SECONDS: u32 = 60;
const BEFORE_STOP_SECONDS: u32 = 300;

/// The folders that checks before a stop watch, by the name of the session's note on each.
fn watched(context: &Context, guards: &[&Guard]) -> BTreeMap<String, PathBuf> {
    let checking = guards.iter().filter(|guard| guard.before_stop.is_some());
    checking
        .map(|guard| (baseline_of(&guard.home), guard.home.folder(context.project)))
        .collect()
}

fn baseline_of(home: &Home) -> String {
    match &home.scope {
        Some(scope) => format!("{BASELINE}-{}", text::hash(scope.as_bytes())),
        None => BASELINE.into(),
    }
}

/// A command or a server's tool can change files unseen, so they are noted before the first one.
pub fn note_baselines(context: &Context, guards: &[&Guard]) {
    let tool = &context.event.tool;
    let acts_unseen = matches!(
        tool,
        ToolName::Bash | ToolName::Monitor | ToolName::PowerShell
    ) || tool.as_str().starts_with("mcp__");
    if !acts_unseen {
        return;
    }
    let deadline = work_tree::deadline();
    for (baseline, folder) in watched(context, guards) {
        if context.session.get(&baseline).is_none() {
            let before = work_tree::fingerprint(&folder, deadline);
            // Of two parallel calls, the slower may see what the other has done, so both are kept.
            context
                .session
                .append(&baseline, before.as_deref().unwrap_or(UNKNOWN));
        }
    }
}

/// Also true where it cannot be known.
fn has_left_baseline(context: &Context, baseline: &str, folder: &Path) -> bool {
    let Some(baselines) = context.session.get(baseline) else {
        return false;
    };
    let now = work_tree::fingerprint(folder, work_tree::deadline());
    now.is_none_or(|now| baselines.lines().any(|before| before != now))
}

/// The file as the guard names it, if it makes the check due.
fn due_for(check: &Check, home: &Home, file: &RelPath) -> Option<RelPath> {
    home.view(file)
        .filter(|file| check.path.is_empty() || own::covers(&check.path, file))
}

pub fn after_edit(context: &Context, guards: &[&Guard]) -> Reply {
    // Opening the journal records the edit, for the checks at the end of the turn.
    context.journal();
    let Some(file) = context.edited() else {
        return Reply::default();
    };

    let mut reply = Reply::default();
    for guard in guards {
        if let Some(check) = &guard.after_edit
            && let Some(file) = due_for(check, &guard.home, file)
        {
            reply.absorb(run_check(context, guard, check, Some(&file)));
        }
    }
    reply
}

pub fn before_stop(context: &Context, guards: &[&Guard]) -> Reply {
    let watched = watched(context, guards);
    if watched.is_empty() {
        return Reply::default();
    }
    let edited: Vec<RelPath> = context
        .journal()
        .every_file_since(Milestone::Checked)
        .into_iter()
        .filter_map(|file| RelPath::new(file).ok())
        .collect();
    let mut changed_by_shell = watched.clone();
    changed_by_shell.retain(|baseline, folder| has_left_baseline(context, baseline, folder));

    let mut reply = Reply::default();
    for guard in guards {
        if let Some(check) = &guard.before_stop
            && (changed_by_shell.contains_key(&baseline_of(&guard.home))
                || edited
                    .iter()
                    .any(|file| due_for(check, &guard.home, file).is_some()))
        {
            reply.absorb(run_check(context, guard, check, None));
        }
    }

    // The model gets one more turn. If a check still fails after that, the user is told instead.
    if context.event.is_reentrant_stop() {
        for verdict in reply.verdicts.drain(..) {
            let notice = format!("orchex: guard {} still fails", verdict.guard);
            reply.notices.push(notice);
        }
    }
    if reply.verdicts.is_empty() {
        journal::note_milestone(&context.session, Milestone::Checked);
        for baseline in watched.keys() {
            context.session.remove(baseline);
        }
    }
    reply
}

/// `file` is the edited file, for a check after an edit. A check that cannot run blocks nothing.
fn run_check(context: &Context, guard: &Guard, check: &Check, file: Option<&RelPath>) -> Reply {
    let folder = guard.home.folder(context.project);
    let mut command = process::shell(&check.run);
    command.current_dir(&folder);
    let mut default_seconds = BEFORE_STOP_SECONDS;
    let mut input = String::new();
    if let Some(file) = file {
        command.env("ORCHEX_FILE", &**file);
        input = format!("{}\n", context.event.payload());
        default_seconds = AFTER_EDIT_SECONDS;
    }
    let limit = Duration::from_secs(check.timeout.unwrap_or(default_seconds).into());

    let obstacle = match process::run(&mut command, input.as_bytes(), limit) {
        Ok(finished) if finished.succeeded() => return Reply::default(),
        Ok(finished) if finished.timed_out => {
            format!("it timed out after {limit:?}; raise the guard's `timeout`")
        }
        Ok(finished) if could_not_start(&folder, check, &finished) => finished.tail(300),
        Ok(finished) => return failure(guard, check, &finished),
        Err(error) => format!("{error:#}"),
    };
    Reply::notice(format!(
        "orchex: guard {} could not run `{}`: {obstacle}",
        guard.id, check.run
    ))
}

fn failure(guard: &Guard, check: &Check, finished: &Finished) -> Reply {
    let headline = format!(
        "{} `{}` {}. Fix the cause.",
        guard.reason,
        check.run,
        finished.ending()
    );
    let reason = format!(
        "[orchex guard {}] {}\n{}",
        guard.id,
        headline.trim(),
        finished.tail(3000)
    );
    Reply::verdict(&guard.id, Level::Deny, reason)
}

/// A shell has exit codes for a program that it cannot find or run. An interpreter without its
/// script exits as a failed check does, so the script is looked for.
fn could_not_start(folder: &Path, check: &Check, finished: &Finished) -> bool {
    if matches!(finished.code, Some(126 | 127)) {
        return true;
    }
    let commands = shell::parse(&check.run, folder).unwrap_or_default();
    commands
        .iter()
        .filter_map(|command| command.resolve(command.script()?))
        // Node finds `check.js` by the name `check`, so a name without an extension proves nothing.
        .filter(|script| script.extension().is_some() && !script.exists())
        .any(|script| {
            let name = script.file_name().unwrap_or_default().to_string_lossy();
            finished.stderr.contains(&*name)
        })
}
