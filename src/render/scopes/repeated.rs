//! The root's hooks and settings once more, for a client that starts in a scope and then reads
//! only that folder's settings. Their paths are changed, so that they mean the same from there.

use serde_json::Value;

use crate::base::json;
use crate::base::path::RelPath;
use crate::model::item::{Body, Item, Scope, Setting};
use crate::model::place::{HANDLERS, Place};

/// The tools whose permission rules take a path.
const FILE_TOOLS: [&str; 6] = ["Read", "Edit", "Write", "Glob", "Grep", "NotebookEdit"];
const START: &str = "${CLAUDE_PROJECT_DIR}";

pub fn items(of_root: &[Item], folder: &RelPath) -> Vec<Item> {
    let mut items = Vec::new();
    for item in of_root {
        let body = match &item.body {
            Body::Hook(hook) => Body::Hook(hook.clone()),
            Body::Setting(setting) => Body::Setting(rebased(setting, folder)),
            _ => continue,
        };
        items.push(Item {
            name: item.name.clone(),
            scope: Scope::Folder(folder.clone()),
            origin: item.origin.clone(),
            body,
        });
    }
    items
}

fn rebased(setting: &Setting, folder: &RelPath) -> Setting {
    let Place::Item(keys, _) = &setting.place else {
        return setting.clone();
    };
    let up = vec![".."; folder.split('/').count()].join("/");
    let names: Vec<&str> = keys.iter().map(String::as_str).collect();
    let value = match (&names[..], setting.value.as_str()) {
        (["hooks", _], _) => hook_group(setting.value.clone(), &up),
        (["permissions", "allow" | "ask" | "deny"], Some(text)) => rule(text, folder, &up).into(),
        (["permissions", "additionalDirectories"] | ["sandbox", "filesystem", _], Some(path))
            if !path.starts_with(['/', '~']) =>
        {
            format!("{up}/{path}").into()
        }
        _ => return setting.clone(),
    };
    let id = value
        .as_str()
        .map_or_else(|| json::hash(&value), String::from);
    Setting {
        place: Place::Item(keys.clone(), id),
        value,
        ..*setting
    }
}

/// In a rule, one slash at the start stands for the folder that holds the settings.
fn rule(text: &str, folder: &RelPath, up: &str) -> String {
    let Some((tool, path)) = text.split_once("(/") else {
        return text.into();
    };
    if !FILE_TOOLS.contains(&tool) || path.starts_with('/') || path.starts_with("**/") {
        return text.into();
    }
    match path.strip_prefix(&format!("{folder}/")) {
        Some(inner) => format!("{tool}(/{inner}"),
        None => format!("{tool}(/{up}/{path}"),
    }
}

/// The client gives a hook the folder of its start as the project's, where its script is missing.
fn hook_group(mut group: Value, up: &str) -> Value {
    for handler in group[HANDLERS].as_array_mut().into_iter().flatten() {
        let from_root = |word: &str| word.replace(START, &format!("{START}/{up}"));
        let Some(command) = handler["command"].as_str().map(String::from) else {
            continue;
        };
        if let Some(arguments) = handler.get_mut("args").and_then(Value::as_array_mut) {
            for argument in arguments {
                if let Some(word) = argument.as_str() {
                    *argument = from_root(word).into();
                }
            }
            handler["command"] = from_root(&command).into();
        } else if handler["shell"] != "powershell" {
            // In this spelling the variable is left to the shell, which has the new value.
            let command = command.replace(START, "${CLAUDE_PROJECT_DIR:?}");
            handler["command"] = format!(
                "cd \"$CLAUDE_PROJECT_DIR/{up}\" || exit 1; \
                 export CLAUDE_PROJECT_DIR=\"$PWD\"; {command}"
            )
            .into();
        }
    }
    group
}
