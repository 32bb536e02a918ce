//! Keys under `permissions`, and ways to write permissions that Claude Code does not have.

use serde_json::Value;

use super::checker::Checker;
use super::document::Document;
use super::finding::FindingId;
use super::json_repair::{extend_list, remove_key};
use super::keys;
use crate::base::{json, text};
use crate::clients::claude::PERMISSION_KEYS;

const MODES: [&str; 7] = [
    "default",
    "acceptEdits",
    "plan",
    "dontAsk",
    "bypassPermissions",
    "auto",
    "manual",
];
/// Keys that articles recommend under `permissions`, and the real list for each.
const IMAGINED: [(&str, &[&str]); 5] = [
    ("allowedCommands", &["permissions", "allow"]),
    ("deniedCommands", &["permissions", "deny"]),
    ("blockedCommands", &["permissions", "deny"]),
    (
        "allowedDirectories",
        &["permissions", "additionalDirectories"],
    ),
    ("allowedDomains", &["sandbox", "network", "allowedDomains"]),
];

fn real_list(key: &str) -> Option<&'static [&'static str]> {
    IMAGINED
        .into_iter()
        .find(|(name, _)| *name == key)
        .map(|(_, list)| list)
}

/// Moves what stands under keys that do not exist to the ones that do.
pub fn move_misplaced(checker: &Checker, document: &Document, settings: &mut Value) {
    if settings["agent"].get("permissions").is_some() {
        let message = format!(
            "`agent.permissions` does not exist, and `agent` must be a string: {}",
            document.if_dropped
        );
        let fix = "use `permissions.allow`, `permissions.deny`, \
            `permissions.additionalDirectories` and `sandbox.network.allowedDomains`";
        let site = document.locate("/agent");
        let moved = without_agent(settings.clone());
        if let Some(moved) = checker.offer(FindingId::AgentPermissions, &site, moved, message, fix)
        {
            *settings = moved;
        }
    }

    for (key, list) in IMAGINED {
        if settings["permissions"].get(key).is_none() {
            continue;
        }
        let site = document.locate(&format!("/permissions/{key}"));
        let moved = without_imagined_key(settings.clone(), key);
        let message = keys::is_no_setting(&format!("permissions.{key}"));
        let fix = format!("use `{}`", list.join("."));
        if let Some(moved) = checker.offer(FindingId::UnknownKey, &site, moved, message, fix) {
            *settings = moved;
        }
    }
}

/// `None` if anything in `agent` would be lost.
fn without_agent(mut settings: Value) -> Option<Value> {
    let agent = remove_key(&mut settings, "agent")?;
    if agent.as_object()?.len() != 1 {
        return None;
    }
    for (key, given) in agent["permissions"].as_object()? {
        add_to_real_list(&mut settings, key, given)?;
    }
    Some(settings)
}

fn without_imagined_key(mut settings: Value, key: &str) -> Option<Value> {
    let given = remove_key(&mut settings["permissions"], key)?;
    add_to_real_list(&mut settings, key, &given)?;
    Some(settings)
}

/// A key with no real counterpart keeps its name under `permissions`, where it does no harm and is
/// pointed out.
fn add_to_real_list(settings: &mut Value, key: &str, given: &Value) -> Option<()> {
    let mut items = given.as_array()?.clone();
    if key.ends_with("Commands") {
        for item in &mut items {
            if let Some(command) = item.as_str() {
                let tail = if command.ends_with('*') { "" } else { " *" };
                *item = format!("Bash({command}{tail})").into();
            }
        }
    }
    extend_list(
        settings,
        real_list(key).unwrap_or(&["permissions", key]),
        &items,
    )
}

pub fn check(checker: &Checker, document: &Document, permissions: &mut json::Map) {
    for key in permissions.keys().filter(|key| real_list(key).is_none()) {
        keys::check(checker, document, "/permissions", key, &PERMISSION_KEYS);
    }
    if let Some(mode) = permissions.get_mut("defaultMode") {
        check_mode(checker, document, mode);
    }
}

fn check_mode(checker: &Checker, document: &Document, mode: &mut Value) {
    let given = json::plain(mode);
    if MODES.contains(&given.as_str()) {
        return;
    }
    let letters = given.replace(['-', '_'], "");
    let meant = MODES
        .into_iter()
        .find(|known| known.eq_ignore_ascii_case(&letters));
    let site = document.locate("/permissions/defaultMode");
    // A long message is cut, and the audit knows this finding by its end.
    let shown = text::clip(&given, 100);
    let message = format!("`{shown}` is no `defaultMode`: {}", document.if_dropped);
    let fix = match meant {
        Some(meant) => format!("write `{meant}`"),
        None => format!("write one of {}", MODES.join(", ")),
    };
    if let Some(meant) = checker.offer(FindingId::SettingType, &site, meant, message, fix) {
        *mode = meant.into();
    }
}
