//! Whether each target, started in the root or in a scope, really calls orchex on an event.

use serde_json::Value;

use super::declared::items;
use super::files::{
    CODEX_CONFIG, COPILOT_LOCAL_SETTINGS, COPILOT_SETTINGS, Config, GEMINI_SETTINGS,
};
use super::subject::Subject;
use super::{file_of, off};
use crate::base::diagnostic::{Diagnostic, Location};
use crate::base::{edit, json};
use crate::clients::claude::{LOCAL_SETTINGS, SETTINGS};
use crate::clients::{self, ClientId};
use crate::doctor;
use crate::model::event_name::EventName;
use crate::model::output::{Content, Output};
use crate::model::place::HANDLERS;
use crate::model::slot::Slot;
use crate::project::Project;
use crate::render::Desired;

/// A client, one of its files, and the key and value there that switch all of its hooks off.
const SWITCHES: [(&str, &str, &[&str], bool); 10] = [
    ("copilot", SETTINGS, &["disableAllHooks"], true),
    ("copilot", COPILOT_SETTINGS, &["disableAllHooks"], true),
    (
        "copilot",
        COPILOT_LOCAL_SETTINGS,
        &["disableAllHooks"],
        true,
    ),
    ("claude", SETTINGS, &["disableAllHooks"], true),
    ("claude", LOCAL_SETTINGS, &["disableAllHooks"], true),
    ("codex", CODEX_CONFIG, &["features", "hooks"], false),
    ("codex", CODEX_CONFIG, &["features", "codex_hooks"], false),
    (
        "gemini",
        GEMINI_SETTINGS,
        &["hooksConfig", "enabled"],
        false,
    ),
    ("gemini", GEMINI_SETTINGS, &["hooks", "enabled"], false),
    ("gemini", GEMINI_SETTINGS, &["tools", "enableHooks"], false),
];
/// Under `env`, each of these decides what a hook's command starts, or which project it guards.
const DIVERTING_VARIABLES: [&str; 5] = [
    "PATH",
    "BASH_ENV",
    "CLAUDE_PROJECT_DIR",
    "CLAUDE_CODE_SHELL_PREFIX",
    "CLAUDE_CODE_SIMPLE",
];

/// What keeps a target from running any hook of orchex.
pub fn switches(subject: &Subject) -> Vec<Diagnostic> {
    let targets = subject.resolved.intent.clients();
    let is_target = |name: &str| targets.iter().any(|client| client.name() == name);
    let mut faults = Vec::new();
    for config in &subject.files.configs {
        for (client, file, keys, value) in SWITCHES {
            let is_set = json::at(&config.value, keys).is_some_and(|given| *given == value);
            if is_set && is_target(client) && config.is(file) {
                let message = format!("`{}` switches every hook off", keys.join("."));
                faults.push(off(message, config.location(keys), "remove the key"));
            }
        }
        if is_target("claude") && (config.is(SETTINGS) || config.is(LOCAL_SETTINGS)) {
            faults.extend(diversions(config));
        }
        if is_target("gemini") && config.is(GEMINI_SETTINGS) {
            faults.extend(disabled_by_name(config));
        }
    }
    faults
}

fn diversions(config: &Config) -> impl Iterator<Item = Diagnostic> {
    let names = DIVERTING_VARIABLES.into_iter();
    names
        .filter(|name| config.value["env"].get(name).is_some())
        .map(|name| {
            let message = format!("`env.{name}` can keep the hooks from reaching orchex");
            off(
                message,
                config.location(&["env", name]),
                "remove the variable",
            )
        })
}

/// Gemini names a hook by its command.
fn disabled_by_name(config: &Config) -> Vec<Diagnostic> {
    let mut faults = Vec::new();
    for section in ["hooksConfig", "hooks"] {
        let names = items(&config.value[section]["disabled"])
            .iter()
            .filter_map(Value::as_str);
        for name in names.filter(|name| name.starts_with("orchex hook ")) {
            let at = config.location(&[section, "disabled", name]);
            faults.push(off(
                "a hook of orchex is disabled",
                at,
                "take it off the list",
            ));
        }
    }
    faults
}

/// One value of the wrong type makes Claude Code drop its settings whole, with their hooks.
pub fn ignored_settings(subject: &Subject) -> Vec<Diagnostic> {
    let resolved = &subject.resolved;
    if !resolved.intent.clients().contains(&ClientId::CLAUDE) {
        return Vec::new();
    }
    let scopes = resolved
        .intent
        .folders()
        .into_iter()
        .map(|folder| format!("{folder}/"));
    let mut faults = Vec::new();
    for folder in std::iter::once(String::new()).chain(scopes) {
        let Ok(project) = Project::at(&resolved.project.root.join(&folder)) else {
            continue;
        };
        for finding in doctor::faults_that_drop_settings(&project) {
            let at = Location::line(format!("{folder}{SETTINGS}"), finding.line);
            faults.push(off(finding.message, at, finding.fix));
        }
    }
    faults
}

/// What is wrong with the entries by which the targets call orchex on this event.
pub fn entries(subject: &Subject, desired: &Desired, event: &EventName) -> Vec<Diagnostic> {
    let intent = &subject.resolved.intent;
    let mut faults = Vec::new();
    for client in intent.clients() {
        let Some(in_root) = client.hook_slot(event) else {
            continue;
        };
        let in_scopes = intent.folders().into_iter().filter_map(|folder| {
            let path = folder.join(&in_root.path).ok()?;
            Some(Slot {
                path,
                ..in_root.clone()
            })
        });
        // Only some clients need entries of their own in a scope.
        let is_needed =
            |slot: &Slot| desired.outputs.contains_key(slot) || desired.excludes.covers(slot, None);
        let name = client.spec().hooks.event_name(event).unwrap_or_default();
        for slot in std::iter::once(in_root.clone()).chain(in_scopes.filter(is_needed)) {
            faults.extend(entry_fault(subject, desired, &slot, name));
        }
    }
    faults
}

fn entry_fault(
    subject: &Subject,
    desired: &Desired,
    slot: &Slot,
    event: &str,
) -> Option<Diagnostic> {
    let file = &slot.path;
    let output = desired.outputs.get(slot);
    if let Some(output) = output
        && slot.place.is_none()
    {
        return own_file_fault(subject, output);
    }
    let Some(Content::Entry(wanted)) = output.map(|it| &it.content) else {
        let message = format!("the entry that calls orchex on {event} is left out of {file}");
        let at = subject.resolved.intent.location(&["exclude"]);
        return Some(off(
            message,
            at,
            "take it off `exclude`, and run `orchex sync`",
        ));
    };
    let Some(config) = subject.files.config(file) else {
        let mut unreadable = subject.files.unreadable.iter();
        if let Some(fault) = unreadable.find(|fault| file_of(fault) == Some(&**file)) {
            return Some(fault.clone());
        }
        let message = "the file is gone, so the client does not call orchex";
        return Some(off(message, Location::line(file, 1), "run `orchex sync`"));
    };
    // The inventory reads more leniently than the client does.
    let strict = if clients::allows_comments(file) {
        edit::json::read_with_comments(file, &config.text)
    } else {
        edit::json::read(file, &config.text)
    };
    if let Err(error) = strict {
        return Some(Diagnostic::from(error).help("correct the JSON, which the client ignores"));
    }

    let groups = config.value["hooks"][event]
        .as_array()
        .map_or(&[][..], Vec::as_slice);
    if groups
        .iter()
        .any(|group| group == wanted || does_as_much(group, wanted))
    {
        return None;
    }
    let found = slot.place.as_ref()?.find(&config.value);
    Some(match groups.iter().position(|group| Some(group) == found) {
        Some(index) => off(
            format!("the entry that calls orchex on {event} is not as orchex writes it"),
            config.location(&["hooks", event, &index.to_string()]),
            "run `orchex sync --force` to restore its command, matcher and timeout",
        ),
        None => off(
            format!("the entry that calls orchex on {event} is gone"),
            config.location(&["hooks", event]),
            "run `orchex sync`",
        ),
    })
}

/// For a client whose file of hooks is orchex's as a whole.
fn own_file_fault(subject: &Subject, wanted: &Output) -> Option<Diagnostic> {
    let resolved = &subject.resolved;
    let file = &wanted.slot.path;
    match resolved.reader.data(&resolved.project.path(file)) {
        Ok(Some(actual)) if actual.hash() == wanted.hash() => None,
        _ => Some(off(
            "the file by which the client calls orchex is gone or changed",
            Location::line(file, 1),
            "run `orchex sync --force`",
        )),
    }
}

/// A group may match every tool, wait longer, and hold further handlers. Any other key, such as
/// `async` or `if`, could keep the call from stopping a tool.
fn does_as_much(group: &Value, wanted: &Value) -> bool {
    let matcher = &group["matcher"];
    let takes_all = matcher.is_null() || *matcher == "" || *matcher == "*";
    let call = &wanted[HANDLERS][0];
    let is_call = |handler: &Value| {
        let mut keys = handler
            .as_object()
            .into_iter()
            .flatten()
            .map(|(key, _)| key.as_str());
        handler["type"] == call["type"]
            && handler["command"] == call["command"]
            && handler["timeout"].as_f64() >= call["timeout"].as_f64()
            && keys.all(|key| matches!(key, "type" | "command" | "timeout" | "statusMessage"))
    };
    let handlers = group[HANDLERS].as_array();
    (takes_all || *matcher == wanted["matcher"])
        && handlers.is_some_and(|it| it.iter().any(is_call))
}
