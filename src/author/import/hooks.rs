//! Takes the user's hooks, along with the files that they run.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::Result;
use serde_json::Value;

use super::{Import, hook_files, not_shared};
use crate::base::diagnostic::{Code, Diagnostic, Location};
use crate::base::json;
use crate::base::path::RelPath;
use crate::catalog::manifest::{self, UNLESS_PRESENT};
use crate::model::hook_call;
use crate::model::place::Place;
use crate::project::SETTINGS;

/// The files of a handler that cannot be taken where they are.
#[derive(Default)]
struct OtherFiles {
    /// Scripts outside `.claude/`. A package writes only below it, so they need a new place.
    to_move: BTreeSet<RelPath>,
    /// Files that stay in the project.
    left: BTreeSet<RelPath>,
}

impl Import<'_> {
    /// The group is kept word for word, so that in this project the package finds it already
    /// there and adds no second one.
    pub(super) fn take_hook_group(&mut self, event: &str, mut group: Value) -> Result<()> {
        let Some(handlers) = group.get_mut("hooks").and_then(Value::as_array_mut) else {
            let message = format!("a flat {event} hook is not imported, since it never ran");
            self.reader.warn(
                Diagnostic::new(Code::Loss, message)
                    .at(Location::file(SETTINGS))
                    .help("`orchex doctor --fix` repairs it"),
            );
            return Ok(());
        };
        handlers.retain(|handler| !handler["command"].as_str().is_some_and(hook_call::is_ours));
        let originals = handlers.clone();

        let place = Place::item(&["hooks", event], &json::hash(&group));
        if originals.is_empty() || self.is_ours(SETTINGS, place) {
            return Ok(());
        }

        for (index, original) in originals.iter().enumerate() {
            let handler = &mut group["hooks"][index];
            self.take_handler_files(event, handler)?;
            // A project that runs the original must not run the copy as well.
            if handler != original {
                group[UNLESS_PRESENT] = manifest::command_line(original).into();
            }
        }
        self.list(&["settings_hooks", event], group);
        Ok(())
    }

    /// Takes the files that a handler names, and points it at the copies of those that move.
    fn take_handler_files(&mut self, event: &str, handler: &mut Value) -> Result<()> {
        let OtherFiles { to_move, mut left } = self.take_files_in_place(event, handler)?;

        for file in to_move {
            let copy = RelPath::known("hooks").join(self.name)?.join(&file)?;
            let installed = copy.under(".claude");
            if !hook_files::repoint(handler, &file, &installed)? {
                left.insert(file);
                continue;
            }
            let message = format!("the {event} hook's {file} will run as {installed}");
            let help = "add the files that it loads to `assets`";
            self.reader
                .warn(Diagnostic::new(Code::Caution, message).help(help));
            self.list(&["assets"], copy.to_string().into());
            left.remove(&file);
            self.copies.insert(copy, file);
        }

        for file in left {
            let message = format!("a {event} hook uses {file}, which is not imported");
            self.reader.warn(not_shared(message));
        }
        Ok(())
    }

    /// Takes the files below `.claude/` that a handler names, and returns the others.
    fn take_files_in_place(&mut self, event: &str, handler: &Value) -> Result<OtherFiles> {
        let mut others = OtherFiles::default();
        for word in hook_files::words(handler) {
            let file = RelPath::new(&word.text).ok();
            let Some(file) = file.filter(|file| self.project.path(file).is_file()) else {
                self.warn_if_full_path(event, &word.text);
                continue;
            };
            match file.inside(".claude") {
                Some(inner) if !manifest::is_reserved(inner) && !file.is_local() => {
                    match inner.rsplit_once('/') {
                        // A script may load its neighbours.
                        Some((folder, _)) if word.is_run => self.take(folder)?,
                        _ => self.take(inner)?,
                    }
                }
                None if word.is_run && hook_files::is_hand_made(&file) => {
                    others.to_move.insert(file);
                }
                _ => {
                    others.left.insert(file);
                }
            }
        }
        Ok(others)
    }

    fn warn_if_full_path(&self, event: &str, word: &str) {
        if Path::new(word).starts_with(&self.project.root) {
            self.reader.warn(
                Diagnostic::new(Code::Caution, format!("a {event} hook names {word}"))
                    .help("write \"$CLAUDE_PROJECT_DIR\"/… so that it works elsewhere"),
            );
        }
    }
}
