//! Enforces the guards of `.claude/guards.yaml`, and those of packages.

use std::cell::LazyCell;

use anyhow::Result;

use super::guard_checks::{after_edit, before_stop, note_baselines};
use crate::base::path::RelPath;
use crate::guard::own::{self, Guard, Home, Subjects, Target};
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
    if loaded.guards.is_empty() {
        return Ok(Reply::default());
    }

    // Only a package's guard has a level in the config, so most calls need not read it.
    let levels = LazyCell::new(|| context.resolved.config::<Levels>(PACKAGE));
    let level_of = |guard: &Guard| {
        guard.home.package.as_ref()?;
        levels.chosen_for(guard)
    };
    // A rehearsal never asks for these, and so `guard test` does not walk them for each example.
    let switched_on = LazyCell::new(|| -> Vec<&Guard> {
        let is_on = |guard: &&Guard| level_of(guard) != Some(Level::Off);
        loaded.guards.iter().filter(is_on).collect()
    });

    Ok(match context.event.name {
        EventName::PreToolUse | EventName::PreSkillShellCommand => {
            if context.rehearsal.is_none() {
                note_baselines(context, &switched_on);
            }
            before_call(context, level_of)
        }
        EventName::PostToolUse if !switched_on.is_empty() => after_edit(context, &switched_on),
        EventName::Stop if !context.event.has_background_agents() => {
            before_stop(context, &switched_on)
        }
        _ => Reply::default(),
    })
}

fn before_call(context: &Context, level_of: impl Fn(&Guard) -> Option<Level>) -> Reply {
    let commands = context.commands().iter();
    let spellings: Vec<String> = commands.flat_map(Simple::spellings).collect();
    let candidates = context.guards().candidates(&Subjects {
        spellings: &spellings,
        tool: context.event.tool.as_str(),
        files: context.touched().iter().map(|file| &file.path).collect(),
        removes: context.touched().iter().any(Touched::is_removed),
    });

    let mut reply = Reply::default();
    for guard in candidates {
        let chosen = level_of(guard);
        if chosen == Some(Level::Off) {
            continue;
        }
        for (level, target) in [(Level::Deny, &guard.deny), (Level::Ask, &guard.ask)] {
            if target
                .as_ref()
                .is_some_and(|it| it.matches_spelling(&spellings) || hits(context, it, &guard.home))
            {
                reply.absorb(refusal(guard, chosen.unwrap_or(level)));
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
