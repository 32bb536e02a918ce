//! Enforces `.claude/guards.yaml`.

use std::time::Duration;

use anyhow::Result;

use super::work_tree;
use crate::base::path::RelPath;
use crate::base::process::{self, Finished};
use crate::guard::own::{self, Check, Guard, Target};
use crate::guard::shell;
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
    let guards = &loaded.guards;
    if guards.is_empty() {
        return Ok(Reply::default());
    }

    let checks_on_stop = guards.iter().any(|guard| guard.before_stop.is_some());
    Ok(match context.event.name {
        EventName::PreToolUse | EventName::PreSkillShellCommand => {
            if checks_on_stop {
                note_baseline(context);
            }
            before_call(context, guards)
        }
        EventName::PostToolUse => after_edit(context, guards),
        EventName::Stop if checks_on_stop && !context.event.has_background_agents() => {
            before_stop(context, guards)
        }
        _ => Reply::default(),
    })
}

/// A command or a server's tool can change files unseen, so they are noted before the first one.
fn note_baseline(context: &Context) {
    let tool = &context.event.tool;
    let acts_unseen = matches!(
        tool,
        ToolName::Bash | ToolName::Monitor | ToolName::PowerShell
    ) || tool.as_str().starts_with("mcp__");
    if acts_unseen && context.session.get(BASELINE).is_none() {
        let before = work_tree::fingerprint(&context.project.root);
        // Of two parallel calls, the slower may see what the other has done, so both are kept.
        context
            .session
            .append(BASELINE, before.as_deref().unwrap_or(UNKNOWN));
    }
}

/// Also true where it cannot be known.
fn has_left_baseline(context: &Context) -> bool {
    let Some(baselines) = context.session.get(BASELINE) else {
        return false;
    };
    let now = work_tree::fingerprint(&context.project.root);
    now.is_none_or(|now| baselines.lines().any(|before| before != now))
}

fn before_call(context: &Context, guards: &[Guard]) -> Reply {
    let mut reply = Reply::default();
    for guard in guards {
        for (level, target) in [(Level::Deny, &guard.deny), (Level::Ask, &guard.ask)] {
            if target.as_ref().is_some_and(|target| hits(context, target)) {
                reply.absorb(refusal(guard, level));
            }
        }
    }
    reply
}

fn refusal(guard: &Guard, level: Level) -> Reply {
    let reason = if guard.reason.is_empty() {
        "This project's guards.yaml forbids it."
    } else {
        guard.reason.trim()
    };
    let id = &guard.id;
    Reply::verdict(id, level, format!("[orchex guard {id}] {reason}"))
}

fn hits(context: &Context, target: &Target) -> bool {
    let mut commands = context.commands().iter();
    let mut files = context.touched().iter();
    target.matches_tool(context.event.tool.as_str())
        || commands.any(|command| target.matches_command(command))
        || files.any(|file| hits_file(context.project, target, file))
}

/// Removing a folder also removes the guarded files in it.
fn hits_file(project: &Project, target: &Target, file: &Touched) -> bool {
    let path = &file.path;
    if own::covers(&target.path, path) {
        return true;
    }
    file.is_removed() && own::holds_guarded(&target.path, path) && !project.path(path).is_file()
}

fn applies_to(check: &Check, file: &RelPath) -> bool {
    check.path.is_empty() || own::covers(&check.path, file)
}

fn after_edit(context: &Context, guards: &[Guard]) -> Reply {
    // Opening the journal records the edit, for the checks at the end of the turn.
    context.journal();
    let Some(file) = context.edited() else {
        return Reply::default();
    };

    let mut reply = Reply::default();
    for guard in guards {
        if let Some(check) = &guard.after_edit
            && applies_to(check, file)
        {
            reply.absorb(run_check(context, guard, check, Some(file)));
        }
    }
    reply
}

fn before_stop(context: &Context, guards: &[Guard]) -> Reply {
    let edited: Vec<RelPath> = context
        .journal()
        .every_file_since(Milestone::Checked)
        .into_iter()
        .filter_map(|file| RelPath::new(file).ok())
        .collect();
    let changed_by_shell = has_left_baseline(context);

    let mut reply = Reply::default();
    for guard in guards {
        if let Some(check) = &guard.before_stop
            && (changed_by_shell || edited.iter().any(|file| applies_to(check, file)))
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
        context.session.remove(BASELINE);
    }
    reply
}

/// `file` is the edited file, for a check after an edit. A check that cannot run blocks nothing.
fn run_check(context: &Context, guard: &Guard, check: &Check, file: Option<&RelPath>) -> Reply {
    let project = context.project;
    let mut command = process::shell(&check.run);
    command.current_dir(&project.root);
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
        Ok(finished) if could_not_start(project, check, &finished) => finished.tail(300),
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
fn could_not_start(project: &Project, check: &Check, finished: &Finished) -> bool {
    if matches!(finished.code, Some(126 | 127)) {
        return true;
    }
    let commands = shell::parse(&check.run, &project.root).unwrap_or_default();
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
