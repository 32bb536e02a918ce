//! Calls that no handler of this tier asks for, or that need more time than its handlers do.

use std::time::Duration;

use super::copy::origin_in;
use crate::catalog::package::Package;
use crate::guard;
use crate::hooks::handler::Handler;
use crate::model::event_name::EventName;
use crate::model::item::{Body, Hook, Item, Scope};
use crate::resolve::Resolved;

/// A hook on one of these takes a job over from the client, merely by being there.
const NOT_FORWARDED: [EventName; 3] = [
    EventName::WorktreeCreate,
    EventName::WorktreeRemove,
    EventName::MessageDisplay,
];
/// As long as an unattended fetch may take.
const FETCH: Duration = Duration::from_secs(20);

pub fn hooks(resolved: &Resolved, scope: &Scope) -> Vec<Item> {
    let mut items = Vec::new();
    for package in resolved.enabled() {
        if *scope == Scope::User && package.name == guard::PACKAGE {
            for event in EventName::known().filter(|event| !NOT_FORWARDED.contains(event)) {
                let name = format!("a project's hooks on {event}");
                let timeout = time_for_a_project(&event);
                items.push(item(name, package, scope, Hook::new(event, "", timeout)));
            }
        }
        if package.source.pin.is_some() {
            items.extend(time_to_fetch(package, resolved, scope));
        }
    }
    items
}

/// The user tier calls on behalf of projects whose settings the client has not loaded. It cannot
/// know their timeouts, so it allows what the slowest built-in hooks get.
fn time_for_a_project(event: &EventName) -> Duration {
    Duration::from_secs(match event {
        EventName::Stop => 1800,
        EventName::SessionEnd => 50,
        _ => 600,
    })
}

/// At the first start in a clone, a git source is fetched before its hook runs.
fn time_to_fetch(package: &Package, resolved: &Resolved, scope: &Scope) -> Option<Item> {
    let handlers = Handler::of([package], Some(&EventName::SessionStart)).flatten();
    let slowest = handlers
        .filter(|handler| !resolved.intent.is_hook_disabled(&handler.id))
        .max_by_key(|handler| handler.timeout)?;
    let name = format!("the fetch of {} on {}", package.name, slowest.event);
    let hook = Hook::new(slowest.event, slowest.matcher, slowest.timeout + FETCH);
    Some(item(name, package, scope, hook))
}

fn item(name: String, package: &Package, scope: &Scope, hook: Hook) -> Item {
    Item {
        name,
        scope: scope.clone(),
        origin: origin_in(package).into(),
        body: Body::Hook(hook),
    }
}
