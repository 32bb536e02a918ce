//! The permissions and sandbox settings that orchex owns in `.claude/settings.json`.

use anyhow::{Result, bail};
use serde_json::{Value, json};

use super::output::{Origin, Output};
use super::{Inputs, access};
use crate::base::edit::Place;
use crate::base::json;
use crate::project::SETTINGS;

const RULE_LISTS: [&str; 4] = ["allow", "ask", "deny", "additionalDirectories"];

pub fn entries(inputs: &Inputs) -> Result<Vec<Output>> {
    let mut entries = Vec::new();
    for package in inputs.packages {
        for (event, groups) in
            package.manifest.settings_hooks.iter().filter(|_| !inputs.intent.is_disabled(&package.name))
        {
            for group in groups.iter().map(|group| Value::Object(group.clone())) {
                if !group["hooks"].as_array().is_some_and(|handlers| {
                    handlers.iter().all(|handler| handler["type"].is_string() && !handler["timeout"].is_string())
                }) {
                    bail!(
                        "{}: the client would drop all settings over this {event} group; nest typed handlers under `hooks`",
                        package.locate(event)
                    );
                }
                entries.push(Output::entry(
                    SETTINGS,
                    Place::item(&["hooks", event], &json::hash(&group)),
                    group,
                    Origin::of(package),
                ));
            }
        }
        let wanted = json!({ "permissions": package.manifest.permissions, "sandbox": package.manifest.sandbox });
        let compiled = if package.id() == "builtin/guardrails" { inputs.config(&package.name)? } else { None };
        let compiled = compiled.as_ref().map(access::compile).transpose()?.unwrap_or_default();
        // In the user's settings, a leading `/` would mean the user's own folder and not each project.
        let compiled = if inputs.project.is_user_tier() {
            serde_json::from_str(&compiled.to_string().replace("Edit(/", "Edit(**/").replace("Read(/", "Read("))?
        } else {
            compiled
        };
        for (keys, value) in [&wanted, &compiled].into_iter().flat_map(json::leaves) {
            let is_rule_list =
                matches!(&keys[..], [top, list] if top == "permissions" && RULE_LISTS.contains(&&**list));
            let items = match value {
                Value::Null | Value::Object(_) => continue,
                Value::Array(items) => &items[..],
                _ if is_rule_list => std::slice::from_ref(value),
                _ => {
                    entries.push(Output::entry(SETTINGS, Place::Key(keys), value.clone(), Origin::of(package)));
                    continue;
                }
            };
            for item in items {
                // One value of the wrong type would make the client drop the whole file.
                if is_rule_list && !item.is_string() {
                    bail!("{}: `{}` holds {item}; list only texts there", package.locate(&keys[1]), keys.join("."));
                }
                let id = item.as_str().map_or_else(|| json::hash(item), str::to_owned);
                entries.push(Output::entry(SETTINGS, Place::Item(keys.clone(), id), item.clone(), Origin::of(package)));
            }
        }
    }
    Ok(entries)
}
