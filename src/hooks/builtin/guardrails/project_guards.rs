//! Enforces the guards of `.claude/guards.yaml`, and those of packages.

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

    let all = || switched_on(context, loaded.guards.iter().collect()).0;
    Ok(match context.event.name {
        EventName::PreToolUse | EventName::PreSkillShellCommand => {
            if context.rehearsal.is_none() {
                note_baselines(context, &all());
            }
            before_call(context)
        }
        EventName::PostToolUse => after_edit(context, &all()),
        EventName::Stop if !context.event.has_background_agents() => before_stop(context, &all()),
        _ => Reply::default(),
    })
}

/// Those of `guards` that are on, and the levels that the config gives them.
fn switched_on<'a>(context: &Context, mut guards: Vec<&'a Guard>) -> (Vec<&'a Guard>, Levels) {
    let mut levels = Levels::default();
    if guards.iter().any(|it| it.home.package.is_some()) {
        levels = context.resolved.config(PACKAGE);
    }
    guards.retain(|guard| levels.chosen_for(guard) != Some(Level::Off));
    (guards, levels)
}

fn before_call(context: &Context) -> Reply {
    let commands = context.commands().iter();
    let spellings: Vec<String> = commands.flat_map(Simple::spellings).collect();
    let candidates = context.guards().candidates(&Subjects {
        spellings: &spellings,
        tool: context.event.tool.as_str(),
        files: context.touched().iter().map(|file| &file.path).collect(),
        removes: context.touched().iter().any(Touched::is_removed),
    });
    let (guards, levels) = switched_on(context, candidates);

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
