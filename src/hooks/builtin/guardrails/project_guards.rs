//! Enforces the guards of `.claude/guards.yaml`, and those of packages.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;

use super::work_tree;
use crate::base::path::RelPath;
use crate::base::process::{self, Finished};
use crate::base::text;
use crate::guard::own::{self, Check, Guard, Home, Target};
use crate::guard::{Levels, PACKAGE, shell};
use crate::hooks::context::Context;
use crate::hooks::journal::{self, Milestone};
use crate::hooks::touched::Touched;
use crate::model::event_name::EventName;
use crate::model::level::Level;
use crate::model::reply::Reply;
use crate::model::tool_name::ToolName;
use crate::project::Project;

/// Holds the work tree's fingerprint from before the first shell command since the last check.
const BASELINE: &str = "work-tree";
/// Stands for a fingerprint that could not be taken, and equals none.
const UNKNOWN: &str = "unknown";
const AFTER_EDIT_SECONDS: u32 = 60;
const BEFORE_STOP_SECONDS: u32 = 300;

pub fn run(context: &Context) -> Result<Reply> {
    let loaded = context.guards();
    for problem in &loaded.problems {
        context.resolved.problem(problem.clone());
    }
    let mut levels = Levels::default();
    if loaded.guards.iter().any(|it| it.home.package.is_some()) {
        levels = context.resolved.config(PACKAGE);
    }
    let is_on = |guard: &&Guard| levels.chosen_for(guard) != Some(Level::Off);
    let guards: &Vec<&Guard> = &loaded.guards.iter().filter(is_on).collect();
    if guards.is_empty() {
        return Ok(Reply::default());
    }

    let checks_on_stop = guards.iter().any(|guard| guard.before_stop.is_some());
    Ok(match context.event.name {
        EventName::PreToolUse | EventName::PreSkillShellCommand => {
            if checks_on_stop {
                note_baselines(context, guards);
            }
            before_call(context, guards, &levels)
        }
        EventName::PostToolUse => after_edit(context, guards),
        EventName::Stop if checks_on_stop && !context.event.has_background_agents() => {
            before_stop(context, guards)
        }
        _ => Reply::default(),
    })
}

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
fn note_baselines(context: &Context, guards: &[&Guard]) {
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

fn before_call(context: &Context, guards: &[&Guard], levels: &Levels) -> Reply {
    let mut reply = Reply::default();
    for guard in guards {
        for (level, target) in [(Level::Deny, &guard.deny), (Level::Ask, &guard.ask)] {
            if target
                .as_ref()
                .is_some_and(|it| hits(context, it, &guard.home))
            {
                reply.absorb(refusal(guard, levels.chosen_for(guard).unwrap_or(level)));
            }
        }
    }
    reply
}

fn refusal(guard: &Guard, level: Level) -> Reply {
    let reason = match (guard.reason.trim(), &guard.home.package) {
        ("", None) => "This project's guards.yaml forbids it.".into(),
        ("", Some(package)) => format!("The package `{package}` forbids it."),
        (reason, _) => reason.to_owned(),
    };
    let id = &guard.id;
    Reply::verdict(id, level, format!("[orchex guard {id}] {reason}"))
}

/// A command can reach a scope from any folder, so only paths are limited to it.
fn hits(context: &Context, target: &Target, home: &Home) -> bool {
    let mut commands = context.commands().iter();
    let mut files = context.touched().iter();
    target.matches_tool(context.event.tool.as_str())
        || commands.any(|command| target.matches_command(command))
        || files.any(|file| hits_file(context.project, target, home, file))
}

/// Removing a folder also removes the guarded files in it.
fn hits_file(project: &Project, target: &Target, home: &Home, file: &Touched) -> bool {
    let Some(path) = home.view(&file.path) else {
        let holds_scope = |scope: &RelPath| scope.ancestors().any(|above| above == &*file.path);
        return file.is_removed()
            && !target.path.is_empty()
            && home.scope.as_ref().is_some_and(holds_scope);
    };
    if own::covers(&target.path, &path) {
        return true;
    }
    file.is_removed()
        && own::holds_guarded(&target.path, &path)
        && !project.path(&file.path).is_file()
}

/// The file as the guard names it, if it makes the check due.
fn due_for(check: &Check, home: &Home, file: &RelPath) -> Option<RelPath> {
    home.view(file)
        .filter(|file| check.path.is_empty() || own::covers(&check.path, file))
}

fn after_edit(context: &Context, guards: &[&Guard]) -> Reply {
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

fn before_stop(context: &Context, guards: &[&Guard]) -> Reply {
    let edited: Vec<RelPath> = context
        .journal()
        .every_file_since(Milestone::Checked)
        .into_iter()
        .filter_map(|file| RelPath::new(file).ok())
        .collect();
    let watched = watched(context, guards);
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
