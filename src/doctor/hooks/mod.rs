//! Hooks in settings: those that never run, and those that make the client drop the file.

mod commands;
mod groups;
mod matchers;
mod scripts;
pub mod variables;

use serde_json::Value;

use super::checker::Checker;
use super::document::{self, Document};
use super::finding::FindingId;
use super::{json_repair, keys};
use crate::model::event_name::EventName;
pub use commands::Tier;
use groups::EventCheck;
pub use groups::Hook;

pub fn known_event(name: &str) -> Option<EventName> {
    name.parse().ok()
}

/// Checks and repairs one settings file. Returns the hooks that the client starts.
pub fn check(
    checker: &Checker,
    document: &Document,
    settings: &mut Value,
    tier: Tier,
) -> Vec<Hook> {
    let for_event = |event| EventCheck {
        checker,
        document,
        tier,
        event,
    };
    let mut hooks = Vec::new();

    match settings.get_mut("hooks") {
        Some(Value::Object(events)) => {
            for (name, groups) in events {
                if let Some(event) = known_event(name) {
                    hooks.extend(for_event(event).groups(&format!("/hooks/{name}"), groups));
                } else if !document::is_remark(name) {
                    report_unknown_event(checker, document, name);
                }
            }
        }
        Some(Value::Array(list)) if !list.is_empty() => checker.report(
            FindingId::HookMalformed,
            &document.locate("/hooks"),
            format!(
                "`hooks` must be an object, by event: {}",
                document.if_dropped
            ),
            r#"write "hooks": {"EVENT": [{"hooks": […]}]}"#,
        ),
        _ => {}
    }

    for event in EventName::known() {
        hooks.extend(check_misplaced(&for_event(event), settings));
    }
    hooks
}

fn report_unknown_event(checker: &Checker, document: &Document, name: &str) {
    let site = document.locate(&format!("/hooks/{name}"));
    let message = format!("`{name}` is no known event: its hooks never run");
    let fix = match keys::typo_for(name, EventName::known()) {
        Some(meant) => format!("did you mean `{meant}`?"),
        None => "look the name up in Claude Code's hooks reference".into(),
    };
    checker.report(FindingId::UnknownEvent, &site, message, fix);
}

/// Looks for an event at the top of the settings, and moves it into `hooks`.
fn check_misplaced(check: &EventCheck, settings: &mut Value) -> Vec<Hook> {
    let name = check.event.as_str();
    let groups = match settings.get_mut(name) {
        Some(Value::Array(groups)) if groups.is_empty() => return Vec::new(),
        Some(groups) => groups,
        None => return Vec::new(),
    };
    let pointer = format!("/{name}");
    let hooks = check.groups(&pointer, groups);

    let repair = check.checker.offer(
        FindingId::HookMisplaced,
        &check.document.locate(&pointer),
        moved_into_hooks(settings.clone(), name),
        format!("`{name}` stands outside `hooks`: {}", check.loss()),
        "move it into `hooks`",
    );
    if let Some(moved) = repair {
        *settings = moved;
    }
    hooks
}

fn moved_into_hooks(mut settings: Value, event: &str) -> Option<Value> {
    let groups = json_repair::remove_key(&mut settings, event)?;
    json_repair::extend_list(&mut settings, &["hooks", event], groups.as_array()?)?;
    Some(settings)
}
