//! Keeps a script for as long as a hook names it. An interpreter that misses its script may exit
//! with 2, which makes the client refuse the tool call.

use std::collections::BTreeSet;

use serde_json::Value;

use super::decide::{Comparison, Decision};
use super::entries;
use super::observe::{self, Seen};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::disk::Reader;
use crate::base::json;
use crate::base::path::RelPath;
use crate::catalog::manifest;
use crate::clients::ClientId;
use crate::clients::claude::{LOCAL_SETTINGS, layout};
use crate::model::output::Content;
use crate::model::place::{self, HANDLERS, Place};
use crate::model::slot::Slot;
use crate::project::Project;

/// The command lines of one hook group, without quotes.
struct Hook {
    file: RelPath,
    text: String,
}

/// The files that the plan would delete, and that a hook may still need afterwards.
pub fn still_needed(
    comparison: &Comparison,
    project: &Project,
    reader: &Reader,
) -> BTreeSet<RelPath> {
    let mut unwanted = Vec::new();
    let mut going = Vec::new();
    for (slot, seen) in &comparison.actual.slots {
        if slot.place.is_none()
            && matches!(seen, Seen::Content { .. })
            && !comparison.desired.outputs.contains_key(slot)
        {
            unwanted.push(slot);
            if matches!(comparison.decide(slot, seen), Decision::Delete(_)) {
                going.push(slot);
            }
        }
    }
    let mut needed = BTreeSet::new();
    if going.is_empty() {
        return needed;
    }

    let hooks = remaining_hooks(comparison, project, reader);
    for script in unwanted {
        let Some(hook) = hooks.iter().find(|hook| names(&hook.text, &script.path)) else {
            continue;
        };
        let package = comparison.package(script);
        let kept = going.iter().filter(|other| {
            **other == script
                || (may_load(&script.path, &other.path) && comparison.package(other) == package)
        });
        let kept: Vec<RelPath> = kept.map(|slot| slot.path.clone()).collect();
        if !kept.is_empty() {
            reader.warn(notice(&script.path, &hook.file, kept.len()));
            needed.extend(kept);
        }
    }
    needed
}

fn notice(script: &RelPath, settings: &RelPath, kept: usize) -> Diagnostic {
    let beside = if kept > 1 {
        " with the files beside it"
    } else {
        ""
    };
    let message = format!("{script} is kept{beside}, because a hook in {settings} still names it");
    Diagnostic::new(Code::Caution, message).help("remove that hook first, and the script can go")
}

/// The hooks of every client, as they will be after the plan.
fn remaining_hooks(comparison: &Comparison, project: &Project, reader: &Reader) -> Vec<Hook> {
    let mut hooks = Vec::new();
    let mut add = |file: &RelPath, text: String| {
        hooks.push(Hook {
            file: file.clone(),
            text: text.replace(['"', '\''], "").replace('\\', "/"),
        });
    };
    for output in comparison.desired.outputs.values() {
        if let Content::Entry(group) = &output.content
            && output.slot.is_hook()
        {
            add(&output.slot.path, command_lines(group));
        }
    }

    let specs = ClientId::all().map(|client| &client.spec().hooks);
    let files = specs.filter(|it| !it.is_own_file).map(|it| it.file);
    for file in files.chain([LOCAL_SETTINGS]).map(RelPath::known) {
        let Ok(Some(text)) = observe::document(project, &file, reader) else {
            continue;
        };
        // The user may be about to mend a file that does not parse.
        let Ok(settings) = entries::read(&file, &text.content) else {
            add(&file, text.content.replace("\\\"", ""));
            continue;
        };
        for (event, groups) in settings["hooks"].as_object().into_iter().flatten() {
            for group in groups.as_array().into_iter().flatten() {
                if !is_replaced(comparison, &file, event, group) {
                    add(&file, command_lines(group));
                }
            }
        }
    }
    hooks
}

fn command_lines(group: &Value) -> String {
    let handlers = group[HANDLERS].as_array().into_iter().flatten();
    let lines: Vec<String> = handlers.map(manifest::command_line).collect();
    lines.join("\n")
}

/// Whether the plan removes this group of a package, or writes another over it.
fn is_replaced(comparison: &Comparison, file: &RelPath, event: &str, group: &Value) -> bool {
    let actual = comparison.actual;
    let here = Place::item(&["hooks", event], &json::hash(group));
    let is_here = |slot: &Slot| slot.path == *file && actual.place_of(slot) == Some(&here);
    let mut owners = actual.slots.iter().filter(|(slot, _)| is_here(slot));
    owners.any(|(slot, seen)| {
        let decision = comparison.decide(slot, seen);
        matches!(decision, Decision::Delete(_) | Decision::Update(..))
    })
}

/// Whether a command line names the file: whole, or as a folder to change to and a path below it.
fn names(line: &str, script: &RelPath) -> bool {
    let has = |part: &str| {
        let mut ends = line
            .match_indices(part)
            .map(|(at, _)| &line[at + part.len()..]);
        ends.any(|rest| place::ends_word(rest.trim_start_matches('/')))
    };
    let mut folders = script.ancestors().skip(1);
    has(script)
        || folders.any(|folder| {
            let Some(below) = script.inside(folder) else {
                return false;
            };
            // The user tier's folder may go by a variable. A deep folder may itself be run.
            let is_home = folder == ".claude" && line.contains("CLAUDE_CONFIG_DIR");
            let is_program = folder.matches('/').count() > 1;
            (has(folder) && (is_program || has(below))) || (is_home && has(below))
        })
}

/// Whether `other` lies in the script's top folder, such as `.claude/hooks`, or in its skill.
/// A skill or rule itself would stay in force, and is nothing that a script loads.
fn may_load(script: &RelPath, other: &RelPath) -> bool {
    let parts: Vec<&str> = script.split('/').collect();
    let depth = if parts.get(1) == Some(&"skills") {
        3
    } else {
        2
    };
    let is_beside = if parts.len() > depth {
        other.inside(&parts[..depth].join("/")).is_some()
    } else {
        other.ancestors().nth(1) == script.ancestors().nth(1)
    };
    is_beside && layout::item_at(other).is_none()
}
