//! The hook groups, permissions and sandbox settings that orchex owns in `.claude/settings.json`.

use anyhow::{Result, bail};
use serde_json::{Value, json};

use super::{Inputs, access};
use crate::base::edit::{self};
use crate::base::json;
use crate::catalog::manifest::{self, UNLESS_PRESENT};
use crate::catalog::package::Package;
use crate::model::output::{Origin, Output};
use crate::model::place::Place;
use crate::project::SETTINGS;

const RULE_LISTS: [&str; 4] = ["allow", "ask", "deny", "additionalDirectories"];

pub fn entries(inputs: &Inputs) -> Result<Vec<Output>> {
    let mut entries = Vec::new();
    for package in inputs.packages {
        if !inputs.intent.is_disabled(&package.name) {
            entries.extend(hook_groups(package, inputs)?);
        }
        let wanted = json!({ "permissions": package.manifest.permissions, "sandbox": package.manifest.sandbox });
        let compiled = if package.id() == "builtin/guardrails".into() {
            inputs.config(&package.name)?
        } else {
            None
        };
        let compiled = compiled
            .as_ref()
            .map(access::compile)
            .transpose()?
            .unwrap_or_default();
        // In the user's settings, a leading `/` would mean the user's own folder and not each project.
        let compiled = if inputs.project.is_user_tier() {
            serde_json::from_str(
                &compiled
                    .to_string()
                    .replace("Edit(/", "Edit(**/")
                    .replace("Read(/", "Read("),
            )?
        } else {
            compiled
        };
        for (keys, value) in [&wanted, &compiled].into_iter().flat_map(json::leaves) {
            let is_rule_list = matches!(&keys[..], [top, list] if top == "permissions" && RULE_LISTS.contains(&&**list));
            let items = match value {
                Value::Null | Value::Object(_) => continue,
                Value::Array(items) => &items[..],
                _ if is_rule_list => std::slice::from_ref(value),
                _ => {
                    entries.push(Output::entry(
                        SETTINGS,
                        Place::Key(keys),
                        value.clone(),
                        Origin::of(package),
                    ));
                    continue;
                }
            };
            for item in items {
                // One value of the wrong type would make the client drop the whole file.
                if is_rule_list && !item.is_string() {
                    bail!(
                        "{}: `{}` holds {item}; list only texts there",
                        package.locate(&keys[1]),
                        keys.join(".")
                    );
                }
                let id = item
                    .as_str()
                    .map_or_else(|| json::hash(item), str::to_owned);
                entries.push(Output::entry(
                    SETTINGS,
                    Place::Item(keys.clone(), id),
                    item.clone(),
                    Origin::of(package),
                ));
            }
        }
    }
    Ok(entries)
}

fn hook_groups(package: &Package, inputs: &Inputs) -> Result<Vec<Output>> {
    let (reader, mut entries) = (&inputs.catalog.reader, Vec::new());
    for (event, groups) in &package.manifest.settings_hooks {
        for mut group in groups.iter().cloned() {
            let original = group.shift_remove(UNLESS_PRESENT);
            let group = Value::Object(group);
            let is_sound =
                |handler: &Value| handler["type"].is_string() && !handler["timeout"].is_string();
            if !group["hooks"]
                .as_array()
                .is_some_and(|handlers| handlers.iter().all(is_sound))
            {
                bail!(
                    "{}: the client would drop all settings over this {event} group; nest typed handlers under `hooks`",
                    package.locate(event)
                );
            }
            // In other projects the script would be missing, and Python then exits with the 2 that blocks a call.
            let is_for_a_project = |line: String| {
                line.contains(".claude/") && !line.contains("~/") && !line.contains("HOME")
            };
            if inputs.project.is_user_tier() && command_lines(&group).any(is_for_a_project) {
                reader.warn(format!(
                    "{}: this {event} hook is left out: it looks in a project's .claude/; list it under `hooks`",
                    package.locate(event)
                ));
                continue;
            }
            if let Some(original) = original {
                let settings = edit::json::read(
                    SETTINGS,
                    &reader
                        .text(&inputs.project.path(SETTINGS))?
                        .unwrap_or_default(),
                )?;
                let mut present = settings["hooks"][event]
                    .as_array()
                    .into_iter()
                    .flatten()
                    .filter(|other| **other != group)
                    .flat_map(command_lines);
                if present.any(|line| original == line) {
                    continue;
                }
            }
            let place = Place::item(&["hooks", event], &json::hash(&group));
            entries.push(Output::entry(SETTINGS, place, group, Origin::of(package)));
        }
    }
    Ok(entries)
}

fn command_lines(group: &Value) -> impl Iterator<Item = String> {
    group["hooks"]
        .as_array()
        .into_iter()
        .flatten()
        .map(manifest::command_line)
}
