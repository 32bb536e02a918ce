//! Enforces the guards of `.claude/guards.yaml`, and those of packages.

use anyhow::Result;

use super::guard_checks::{after_edit, before_stop, note_baselines};
use crate::base::path::RelPath;
use crate::guard::own::{self, Guard, Home, Target};
use crate::guard::shell::Simple;
use crate::guard::{Levels, PACKAGE};
use crate::hooks::context::Context;
use crate::hooks::touched::Touched;
use crate::model::event_name::EventName;
use crate::model::level::Level;
use crate::model::reply::Reply;
use crate::project::Project;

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

fn before_call(context: &Context, guards: &[&Guard], levels: &Levels) -> Reply {
    let commands = context.commands().iter();
    let spellings: Vec<String> = commands.flat_map(Simple::spellings).collect();
    let mut reply = Reply::default();
    for guard in guards {
        for (level, target) in [(Level::Deny, &guard.deny), (Level::Ask, &guard.ask)] {
            if target
                .as_ref()
                .is_some_and(|it| it.matches_spelling(&spellings) || hits(context, it, &guard.home))
            {
                reply.absorb(refusal(guard, levels.chosen_for(guard).unwrap_or(level)));
            }
        }
    }
    reply
}

fn refusal(guard: &Guard, level: Level) -> Reply {
    let stance = if level == Level::Ask {
        "wants it approved first"
    } else {
        "forbids it"
    };
    let reason = match (guard.reason.trim(), &guard.home.package) {
        ("", None) => format!("This project's guards.yaml {stance}."),
        ("", Some(package)) => format!("The package `{package}` {stance}."),
        (reason, _) => reason.to_owned(),
    };
    let id = &guard.id;
    Reply::verdict(id, level, format!("[orchex guard {id}] {reason}"))
}

/// By its tool or its files. A command can reach a scope from any folder, so only paths are limited
/// to it.
fn hits(context: &Context, target: &Target, home: &Home) -> bool {
    let mut files = context.touched().iter();
    target.matches_tool(context.event.tool.as_str())
        || files.any(|file| hits_file(context.project, target, home, file))
}

/// Removing a folder also removes the guarded files in it.
fn hits_file(project: &Project, target: &Target, home: &Home, file: &Touched) -> bool {
    if target.path.is_empty() {
        return false;
    }
    let Some(path) = home.view(&file.path) else {
        let holds_scope = |scope: &RelPath| scope.ancestors().any(|above| above == &*file.path);
        return file.is_removed() && home.scope.as_ref().is_some_and(holds_scope);
    };
    if own::covers(&target.path, &path) {
        return true;
    }
    file.is_removed()
        && own::holds_guarded(&target.path, &path)
        && !project.path(&file.path).is_file()
}
