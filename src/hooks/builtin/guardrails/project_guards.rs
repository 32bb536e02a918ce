//! Enforces `.claude/guards.yaml`.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;

use crate::base::disk::Stamp;
use crate::base::path::RelPath;
use crate::base::process::{self, Finished};
use crate::base::text;
use crate::guard::own::{self, Check, Guard, Target};
use crate::guard::shell;
use crate::hooks::context::Context;
use crate::model::level::Level;
use crate::model::reply::Reply;

const BASELINE: &str = "work-tree";
const CHECKED: &str = "checked";

pub fn run(context: &Context) -> Result<Reply> {
    let loaded = context.guards();
    loaded
        .problems
        .iter()
        .for_each(|problem| context.resolved.problem(problem.clone()));
    let guards = &loaded.guards;
    let checks_on_stop = guards.iter().any(|guard| guard.before_stop.is_some());
    Ok(match &*context.event.name {
        _ if guards.is_empty() => Reply::default(),
        "PreToolUse" => {
            // A shell command can change files unseen, so the work tree is noted before the first one.
            if checks_on_stop
                && context.event.tool() == "Bash"
                && context.session.get(BASELINE).is_none()
            {
                context.session.put(BASELINE, &work_tree(context));
            }
            before_call(context, guards)
        }
        "PostToolUse" => {
            context.journal();
            let Some(file) = context.edited() else {
                return Ok(Reply::default());
            };
            let due = guards
                .iter()
                .filter_map(|guard| Some((guard, guard.after_edit.as_ref()?)));
            let due =
                due.filter(|(_, check)| check.path.is_empty() || own::covers(&check.path, file));
            due.map(|(guard, check)| run_check(context, guard, check, Some(file)))
                .collect()
        }
        "Stop" if checks_on_stop && !context.event.has_background_agents() => {
            before_stop(context, guards)
        }
        _ => Reply::default(),
    })
}

fn before_call(context: &Context, guards: &[Guard]) -> Reply {
    let touched = context.touched();
    let hits = |target: &Target| {
        let holds_guarded = |removed: &RelPath| {
            own::lies_above(
                &target.path,
                removed,
                context.project.path(removed).is_file(),
            )
        };
        target.matches_tool(context.event.tool())
            || context
                .commands()
                .iter()
                .any(|command| target.matches_command(command))
            || touched.iter().any(|(file, removed)| {
                own::covers(&target.path, file) || *removed && holds_guarded(file)
            })
    };
    let verdicts = guards.iter().flat_map(|guard| {
        let levels = [(Level::Deny, &guard.deny), (Level::Ask, &guard.ask)]
            .into_iter()
            .filter(|(_, target)| target.as_ref().is_some_and(hits));
        let reason = if guard.reason.is_empty() {
            "This project's guards.yaml forbids it."
        } else {
            guard.reason.trim()
        };
        levels.map(move |(level, _)| {
            Reply::verdict(
                &guard.id,
                level,
                format!("[orchex guard {}] {reason}", guard.id),
            )
        })
    });
    verdicts.collect()
}

fn before_stop(context: &Context, guards: &[Guard]) -> Reply {
    let edited: Vec<RelPath> = context
        .journal()
        .since(CHECKED, |_| true)
        .files
        .into_iter()
        .flat_map(RelPath::new)
        .collect();
    let changed_by_shell = context
        .session
        .get(BASELINE)
        .is_some_and(|baseline| baseline != work_tree(context));
    let is_due = |check: &Check| {
        changed_by_shell
            || edited
                .iter()
                .any(|file| check.path.is_empty() || own::covers(&check.path, file))
    };
    let due = guards.iter().filter_map(|guard| {
        Some((
            guard,
            guard.before_stop.as_ref().filter(|check| is_due(check))?,
        ))
    });
    let mut reply: Reply = due
        .map(|(guard, check)| run_check(context, guard, check, None))
        .collect();
    // The model gets one more turn. If the check still fails after that, the user hears of it instead.
    if context.event.is_reentrant_stop() {
        reply.notices.extend(
            reply
                .verdicts
                .drain(..)
                .map(|verdict| format!("orchex: guard {} still fails", verdict.guard)),
        );
    }
    if reply.verdicts.is_empty() {
        context.session.note_milestone(CHECKED);
        context.session.remove(BASELINE);
    }
    reply
}

/// Changes when any file that git does not ignore changes.
fn work_tree(context: &Context) -> String {
    let git = |arguments: &[&str]| {
        process::git_query(&context.project.root, arguments).unwrap_or_default()
    };
    let dirty = git(&[
        "ls-files",
        "-z",
        "--modified",
        "--others",
        "--exclude-standard",
    ]) + &git(&["diff", "--cached", "--name-only", "--relative", "-z"]);
    let stamp = |file: &str| {
        context
            .project
            .path(file)
            .metadata()
            .map(|meta| Stamp::of(&meta))
            .unwrap_or_default()
    };
    let stamps: Vec<_> = dirty
        .split_terminator('\0')
        .filter(|file| !file.starts_with(".claude/"))
        .map(|file| (file, stamp(file).size, stamp(file).modified))
        .collect();
    text::hash(format!("{stamps:?}{}", git(&["rev-parse", "HEAD"])).as_bytes())
}

/// An interpreter without its script exits as a failed check does.
fn lacks_script(context: &Context, check: &Check, finished: &Finished) -> bool {
    let commands = shell::parse(&check.run, &context.project.root).unwrap_or_default();
    let mut scripts = commands
        .iter()
        .filter_map(|command| command.resolve(command.script()?));
    // Node finds `check.js` by the name `check`.
    let is_absent = |file: &PathBuf| !file.exists() && file.extension().is_some();
    scripts.any(|file| {
        is_absent(&file)
            && finished
                .stderr
                .contains(&*file.file_name().unwrap_or_default().to_string_lossy())
    })
}

fn run_check(context: &Context, guard: &Guard, check: &Check, file: Option<&RelPath>) -> Reply {
    let mut command = process::shell(&check.run);
    command
        .current_dir(&context.project.root)
        .envs(file.map(|file| ("ORCHEX_FILE", &**file)));
    let limit = Duration::from_secs(
        check
            .timeout
            .unwrap_or(if file.is_some() { 60 } else { 300 })
            .into(),
    );
    let unable = |why: String| {
        Reply::notice(format!(
            "orchex: guard {} could not run `{}`: {why}",
            guard.id, check.run
        ))
    };
    match process::run(&mut command, b"", limit) {
        Ok(finished) if finished.succeeded() => Reply::default(),
        Ok(finished) if finished.timed_out => unable(format!(
            "it timed out after {limit:?}; raise the guard's `timeout`"
        )),
        Ok(finished)
            if matches!(finished.code, Some(126 | 127))
                || lacks_script(context, check, &finished) =>
        {
            unable(finished.tail(300))
        }
        Ok(finished) => {
            let failure = format!("`{}` {}. Fix the cause.", check.run, finished.ending());
            Reply::verdict(
                &guard.id,
                Level::Deny,
                format!(
                    "[orchex guard {}] {}\n{}",
                    guard.id,
                    format!("{} {failure}", guard.reason).trim(),
                    finished.tail(3000)
                ),
            )
        }
        Err(error) => unable(format!("{error:#}")),
    }
}
