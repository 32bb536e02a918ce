//! The guards of a project, each with all that keeps it from firing as its author wrote it.

use std::collections::BTreeMap;

use super::inventory::{self, Origin, without_secrets};
use super::subject::Subject;
use super::{in_other_files, off, wiring};
use crate::base::diagnostic::{Diagnostic, Location};
use crate::base::disk::FileData;
use crate::base::yaml;
use crate::guard::PACKAGE;
use crate::model::event_name::EventName;
use crate::model::level::Level;
use crate::ops::guard_state::{self, Author, GuardState};
use crate::render::patches::text_of;
use crate::resolve::config::Config;

const EVENTS: [EventName; 4] = [
    EventName::PreToolUse,
    EventName::PreSkillShellCommand,
    EventName::PostToolUse,
    EventName::Stop,
];

pub struct Examined {
    pub state: GuardState,
    /// What keeps a client from putting calls before it.
    pub unreached: Vec<Diagnostic>,
}

pub struct Guards {
    pub all: Vec<Examined>,
    pub problems: Vec<Diagnostic>,
}

impl Guards {
    pub fn examine(subject: &Subject) -> Self {
        let mut found =
            guard_state::of(&subject.resolved).unwrap_or_else(|error| guard_state::Guards {
                guards: Vec::new(),
                problems: vec![error.into()],
            });
        // Without the package, the built-in rules are not part of this project.
        if subject.resolved.package(PACKAGE).is_none() {
            found.guards.retain(|state| state.author != Author::Builtin);
            let has_guards = !found.guards.is_empty();
            found
                .problems
                .retain(|problem| has_guards || problem.at.is_some());
        }

        let switches = wiring::switches(subject);
        let ignored = wiring::ignored_settings(subject);
        let mut entries = BTreeMap::new();
        if let Ok(desired) = &subject.desired {
            for event in &EVENTS {
                let faults = wiring::entries(subject, desired, event);
                entries.insert(event.as_str(), in_other_files(&faults, &ignored));
            }
        }
        let examine = |mut state: GuardState| {
            let mut unreached = [switches.as_slice(), ignored.as_slice()].concat();
            // The entries of a hook that is off are gone for that reason.
            if state.level != Level::Off {
                let needed = EVENTS.iter().filter(|event| needs(&state, event));
                let faults = needed.filter_map(|event| entries.get(event.as_str()));
                unreached.extend(faults.flatten().cloned());
            }
            if let Some(weakened) = &mut state.weakened
                && let Some(at) = local_override(subject, &state.id, weakened)
            {
                weakened.at = Some(at);
                weakened.help = Some("remove that line".into());
            }
            Examined { state, unreached }
        };
        Self {
            all: found.guards.into_iter().map(examine).collect(),
            problems: found.problems,
        }
    }
}

fn needs(state: &GuardState, event: &EventName) -> bool {
    let guard = state.guard.as_ref();
    match event {
        EventName::Stop => guard.is_some_and(|it| it.before_stop.is_some()),
        // A check before a stop learns of edits through this event.
        EventName::PostToolUse => {
            guard.is_some_and(|it| it.after_edit.is_some() || it.before_stop.is_some())
        }
        _ => guard.is_none_or(crate::guard::own::Guard::stops_calls),
    }
}

/// The line of the personal layer that lowers a level, where `weakened` names only its folder.
fn local_override(subject: &Subject, id: &str, weakened: &Diagnostic) -> Option<Location> {
    if weakened.at.as_ref()?.file != format!(".claude/config/{PACKAGE}") {
        return None;
    }
    let resolved = &subject.resolved;
    let mut config: Config = resolved.committed_config(resolved.package(PACKAGE)?).ok()?;
    config.add_local(&resolved.tier, &resolved.reader);
    let keys = ["rules".to_owned(), id.to_owned()];
    Some(config.origin(&keys)?.location(&keys))
}

impl Examined {
    pub fn listed(&self, subject: &Subject) -> inventory::Guard {
        let state = &self.state;
        let checks = state
            .guard
            .iter()
            .flat_map(|it| [&it.after_edit, &it.before_stop]);
        let origin = match (&state.package, state.author) {
            (Some(package), _) => subject.of_package(package, state.at.clone()),
            (None, Author::Builtin) => subject.of_package(PACKAGE, None),
            (None, _) => state.at.clone().map(Origin::at).unwrap_or_default(),
        };
        inventory::Guard {
            id: state.id.clone(),
            level: state.level.name(),
            declared: state.declared.name(),
            fires: state.level != Level::Off && self.unreached.is_empty(),
            runs: checks
                .flatten()
                .map(|check| without_secrets(&check.run))
                .collect(),
            origin,
        }
    }
}

pub fn installed_file(package: &str) -> String {
    format!(".claude/guards/{package}.yaml")
}

/// What is wrong with the installed file of a package's guards, going by the source alone.
pub fn file_fault(subject: &Subject, package: &str) -> Option<Diagnostic> {
    let resolved = &subject.resolved;
    let desired = subject.desired.as_ref().ok()?;
    if resolved.package(package)?.manifest.guards.is_empty() {
        return None;
    }
    let file = installed_file(package);
    let Some(output) = desired.outputs.values().find(|it| *it.slot.path == *file) else {
        let at = resolved.intent.location(&["exclude"]);
        let fix = "take it off `exclude`, and run `orchex sync`";
        return Some(off(format!("{file} is excluded"), at, fix));
    };
    let (message, fix) = match resolved.reader.data(&resolved.project.path(&file)) {
        Ok(Some(data)) if data.hash() == output.hash() => return None,
        Ok(None) => ("the file is gone", "run `orchex sync` to restore it"),
        _ => (
            "the file is not what its package gives",
            "run `orchex sync --force` to restore it",
        ),
    };
    Some(off(message, Location::line(&file, 1), fix))
}

/// A patch is the project's own text, so one that touches a required guard could undo it.
pub fn patch_fault(subject: &Subject, id: &str) -> Option<Diagnostic> {
    let (package, own_id) = id.split_once('/')?;
    let patches = &subject.desired.as_ref().ok()?.patches;
    let file = installed_file(package);
    let original = patches.originals.iter().find(|it| *it.address == *file)?;
    let guard_in = |data: &FileData| {
        let text = text_of(data, &original.address).ok()?;
        let parsed = yaml::parse_loosely(&text, &file).ok()?;
        let mut guards = parsed["guards"].as_array()?.iter();
        guards.find(|guard| guard["id"] == own_id).cloned()
    };
    let patch = *patches.files_of(&original.address.clone().into()).first()?;
    let given = guard_in(&original.data);
    if given.is_some() && given == guard_in(&original.patched) {
        return None;
    }
    let fix = "delete the patch, and run `orchex sync`";
    Some(off("a patch changes it", Location::line(patch, 1), fix))
}
