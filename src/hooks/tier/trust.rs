//! What is held back in a project that this user has not synced.

use super::{builtin_of, keep_hooks};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::guard::own::GuardSet;
use crate::hooks::builtin::Builtin;
use crate::hooks::session::Session;
use crate::model::event::Event;
use crate::model::event_name::EventName;
use crate::project::{INTENT, Project};
use crate::resolve::Resolved;

/// Leaves the guards that judge a call before it runs. They start nothing and write nothing, and
/// can only add to what the other tiers refuse.
pub fn without_code(mut resolved: Resolved, told: &Session, event: &Event) -> Resolved {
    let mut is_holding_back = !resolved.off.is_empty();
    if is_holding_back {
        // The one notice below stands for a source that is not fetched, too.
        resolved.take_problems();
    }

    let mut has_guards = false;
    for package in &mut resolved.packages {
        if resolved.intent.is_disabled(&package.name) {
            continue;
        }
        is_holding_back |= keep_hooks(package, |_, hook| {
            builtin_of(hook).is_some_and(Builtin::guards)
        });
        keep_hooks(package, |event, hook| {
            event.starts_with("Pre") && builtin_of(hook) != Some(Builtin::CleanUp)
        });
        has_guards |= package.manifest.hooks.values().any(|it| !it.is_empty());
    }
    // An enabled package can act without a hook, as the one that logs does.
    resolved
        .packages
        .retain(|package| package.manifest.hooks.values().any(|it| !it.is_empty()));

    let mut guards = GuardSet::default();
    if has_guards {
        guards = GuardSet::load(&resolved.tier, &resolved.intent, &resolved.reader);
    }
    for guard in &mut guards.guards {
        is_holding_back |= guard.after_edit.take().is_some();
        is_holding_back |= guard.before_stop.take().is_some();
    }

    if is_holding_back {
        let what = "its hooks and its guards' checks are";
        tell_once(&resolved, &resolved.project, told, event, what);
    }
    resolved.with_guards(guards)
}

/// A formatter is the project's own program, or runs the project's config as code.
pub fn hold_back_formatters(user: &mut Resolved, told: &Session, event: &Event) {
    let is_formatter = |hook: &_| builtin_of(hook) == Some(Builtin::LintOnSave);
    let hooks = user
        .enabled()
        .filter_map(|package| package.manifest.hooks.get(event.name.as_str()));
    if !hooks.flat_map(|it| it.iter()).any(|it| is_formatter(it)) {
        return;
    }
    let Some(file) = event.edited_file() else {
        return;
    };
    let around = file.parent().and_then(|it| Project::around(it).ok());
    let project = around.unwrap_or_else(|| user.project.clone());
    if project.is_synced() {
        return;
    }

    for package in &mut user.packages {
        keep_hooks(package, |_, hook| {
            builtin_of(hook) != Some(Builtin::LintOnSave)
        });
    }
    if user.project.relative(&file).is_some() && !Builtin::LintOnSave.is_switched_off(user) {
        tell_once(user, &project, told, event, "its formatters are");
    }
}

fn tell_once(through: &Resolved, about: &Project, told: &Session, event: &Event, what: &str) {
    // On other events the client may not show the notice, and it would be used up.
    let is_shown = event.name.is_tool_use()
        || matches!(
            event.name,
            EventName::SessionStart | EventName::UserPromptSubmit | EventName::Stop
        );
    let root = about.root.display();
    let message = format!("you have not synced {root}, so {what} held back");
    if is_shown && told.first_time(&message) {
        let command = if about.path(INTENT).exists() {
            "sync"
        } else {
            "setup"
        };
        let help = format!("if you trust its code, run `orchex {command}` there");
        through.problem(Diagnostic::new(Code::Off, message).help(help));
    }
}
