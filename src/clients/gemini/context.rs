//! Which files Gemini takes its instructions from, and what it reads into them.

use serde_json::json;

use super::{INSTRUCTIONS, SETTINGS};
use crate::base::markdown::{self, Role};
use crate::base::path::RelPath;
use crate::base::{edit, frontmatter};
use crate::clients::ProjectView;
use crate::clients::shared::rules_block::COMMON_FILE;
use crate::model::output::{Origin, Output};
use crate::model::place::Place;
use crate::model::slot::Slot;

const KEYS: [&str; 2] = ["context", "fileName"];
/// Beside Copilot, which reads both, the rules stand only in the first.
const SHARED: [&str; 2] = [COMMON_FILE, INSTRUCTIONS];

/// The names that the user has set, if any.
fn chosen(project: &dyn ProjectView) -> Option<Vec<String>> {
    let project = project.root().unwrap_or(project);
    let path = RelPath::known(SETTINGS);
    let text = project
        .reader()
        .text(&project.path(SETTINGS))
        .ok()
        .flatten();
    // A file that does not parse is reported when it is to be written.
    let settings =
        edit::json::read_with_comments(&path, &text.unwrap_or_default()).unwrap_or_default();
    let names = frontmatter::list(&settings[KEYS[0]][KEYS[1]]);
    let place = Some(Place::key(&KEYS));
    let is_ours = names == SHARED && project.has_written(&Slot { path, place });
    if names.is_empty() || is_ours {
        return None;
    }
    Some(names)
}

pub fn files(project: &dyn ProjectView) -> Vec<String> {
    let usual = if project.has_reader_of_all_rules() {
        &SHARED[..]
    } else {
        &[INSTRUCTIONS]
    };
    chosen(project).unwrap_or_else(|| usual.iter().map(|name| (*name).into()).collect())
}

pub fn block_file(project: &dyn ProjectView) -> Option<&'static str> {
    let files = files(project);
    let mut ours = SHARED;
    if !project.has_reader_of_all_rules() {
        ours.reverse();
    }
    ours.into_iter()
        .find(|name| files.iter().any(|file| file == name))
}

pub fn setting(project: &dyn ProjectView) -> Option<Output> {
    if !project.has_reader_of_all_rules() || chosen(project).is_some() {
        return None;
    }
    let (path, place) = (RelPath::known(SETTINGS), Place::key(&KEYS));
    Some(Output::entry(path, place, json!(SHARED), Origin::default()))
}

/// Gemini takes a word that starts with `@` for an import, unless it is code.
pub fn without_imports(text: &str) -> String {
    let mut plain = String::new();
    for line in markdown::lines(text) {
        let mut is_code = line.role == Role::Fenced;
        for word in line.text.split_inclusive(char::is_whitespace) {
            let name = word.trim_end_matches(|c: char| c.is_whitespace() || ".,;:!?)".contains(c));
            if !is_code && name.len() > 1 && name.starts_with('@') && !name.contains('`') {
                plain.extend(["`", name, "`", &word[name.len()..]]);
            } else {
                plain += word;
            }
            is_code ^= line.role != Role::Fenced && word.matches('`').count() % 2 == 1;
        }
    }
    plain
}
