//! The items that are settings: permissions, the sandbox, and hook groups for the client to run.

use anyhow::{Result, bail};
use serde_json::{Value, json};

use super::builtin;
use super::copy::origin_in;
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::json;
use crate::catalog::manifest::{self, UNLESS_PRESENT};
use crate::catalog::package::Package;
use crate::clients::claude::SETTINGS;
use crate::model::item::{Body, Item, Scope, Setting};
use crate::model::place::Place;
use crate::resolve::Resolved;

const RULE_LISTS: [&str; 4] = ["allow", "ask", "deny", "additionalDirectories"];

pub fn items(resolved: &Resolved, scope: &Scope) -> Result<Vec<Item>> {
    let mut items = Vec::new();
    for package in &resolved.packages {
        let mut settings = Vec::new();
        if !resolved.intent.is_disabled(&package.name) {
            settings.extend(hook_groups(package, resolved, scope)?);
        }
        let stated = json!({
            "permissions": package.manifest.permissions,
            "sandbox": package.manifest.sandbox,
        });
        settings.extend(entries(&stated, package)?);
        if let Some(compiled) = builtin::settings(package, resolved, scope)? {
            for mut setting in entries(&compiled, package)? {
                setting.is_backed_by_hook = setting.keys()[0] == "permissions";
                settings.push(setting);
            }
        }
        items.extend(settings.into_iter().map(|setting| Item {
            name: format!(
                "{} {}",
                setting.keys().join("."),
                json::plain(&setting.value)
            ),
            scope: scope.clone(),
            origin: origin_in(package).into(),
            body: Body::Setting(setting),
        }));
    }
    Ok(items)
}

/// One setting for each value, and for each element of a list, so that each has its own owner.
fn entries(settings: &Value, package: &Package) -> Result<Vec<Setting>> {
    let mut entries = Vec::new();
    for (keys, value) in json::leaves(settings) {
        let is_rule_list =
            keys.len() == 2 && keys[0] == "permissions" && RULE_LISTS.contains(&keys[1].as_str());
        let elements = match value {
            Value::Null | Value::Object(_) => continue,
            Value::Array(elements) => elements.as_slice(),
            one if is_rule_list => std::slice::from_ref(one),
            _ => {
                entries.push(Setting::new(Place::Key(keys), value.clone()));
                continue;
            }
        };
        for element in elements {
            let id = match element.as_str() {
                Some(text) => text.to_owned(),
                // One value of the wrong type would make the client drop the whole file.
                None if is_rule_list => {
                    let message = format!("`{}` holds {element}", keys.join("."));
                    bail!(
                        Diagnostic::new(Code::Invalid, message)
                            .at(package.location(&[&keys[0], &keys[1]]))
                            .help("list only texts there")
                    )
                }
                None => json::hash(element),
            };
            entries.push(Setting::new(Place::Item(keys.clone(), id), element.clone()));
        }
    }
    Ok(entries)
}

fn hook_groups(package: &Package, resolved: &Resolved, scope: &Scope) -> Result<Vec<Setting>> {
    let mut settings = Vec::new();
    for (event, groups) in &package.manifest.settings_hooks {
        let location = || package.location(&["settings_hooks", event]);
        for mut group in groups.iter().cloned() {
            let original = group.shift_remove(UNLESS_PRESENT);
            let group = Value::Object(group);
            if !is_well_formed(&group) {
                let message = format!("the client would drop all settings over this {event} group");
                bail!(
                    Diagnostic::new(Code::Invalid, message)
                        .at(location())
                        .help("nest typed handlers under `hooks`")
                );
            }
            // In other projects the script would be missing, and Python then exits with the 2 that
            // blocks a call.
            if *scope == Scope::User && command_lines(&group).any(|line| is_for_one_project(&line))
            {
                let message =
                    format!("this {event} hook is left out: it looks in a project's .claude/");
                resolved.reader.warn(
                    Diagnostic::new(Code::Loss, message)
                        .at(location())
                        .help("list it under `hooks`"),
                );
                continue;
            }
            if let Some(original) = original
                && runs_already(&original, &group, event, resolved)?
            {
                continue;
            }
            settings.push(Setting::new(
                Place::item(&["hooks", event], &json::hash(&group)),
                group,
            ));
        }
    }
    Ok(settings)
}

fn is_well_formed(group: &Value) -> bool {
    let is_handler =
        |handler: &Value| handler["type"].is_string() && !handler["timeout"].is_string();
    group["hooks"]
        .as_array()
        .is_some_and(|handlers| handlers.iter().all(is_handler))
}

fn is_for_one_project(line: &str) -> bool {
    line.contains(".claude/") && !line.contains("~/") && !line.contains("HOME")
}

/// Whether the project still has the hook that `group` was imported from.
fn runs_already(original: &Value, group: &Value, event: &str, resolved: &Resolved) -> Result<bool> {
    let text = resolved
        .reader
        .text(&resolved.project.path(SETTINGS))?
        .unwrap_or_default();
    if text.trim().is_empty() {
        return Ok(false);
    }
    let settings: Value = json::parse(&text, SETTINGS)?;
    let others = settings["hooks"][event]
        .as_array()
        .into_iter()
        .flatten()
        .filter(|other| *other != group);
    Ok(others.flat_map(command_lines).any(|line| *original == line))
}

fn command_lines(group: &Value) -> impl Iterator<Item = String> {
    group["hooks"]
        .as_array()
        .into_iter()
        .flatten()
        .map(manifest::command_line)
}
