//! Finds the few guards that could stop a call, by the plain text that their patterns start with.
//! Without it, `guard test` would hold each example against each guard.

use std::collections::{BTreeMap, BTreeSet};

use super::Guard;
use super::matching::{as_words, command_start};
use crate::base::path::{self, RelPath};
use crate::model::matcher::Matcher;

/// What a call offers to be matched.
pub struct Subjects<'a> {
    pub spellings: &'a [String],
    pub tool: &'a str,
    pub files: Vec<&'a RelPath>,
    /// Removing a folder also reaches the patterns that start below it.
    pub removes: bool,
}

#[derive(Default)]
pub(super) struct Index {
    commands: Starts,
    paths: Starts,
    tools: Starts,
}

impl Index {
    pub fn of(guards: &[Guard]) -> Self {
        let mut index = Self::default();
        for (position, guard) in guards.iter().enumerate() {
            for target in [&guard.deny, &guard.ask].into_iter().flatten() {
                for pattern in target.command.iter() {
                    let pattern = as_words(pattern);
                    index.commands.add(command_start(&pattern), position);
                }
                for pattern in target.path.iter() {
                    index.paths.add(path_start(pattern), position);
                }
                for start in target.tool.iter().flat_map(|it| tool_starts(it)) {
                    index.tools.add(&start, position);
                }
            }
        }
        index
    }

    /// The positions of all guards that match, and of some that do not.
    pub fn candidates(&self, call: &Subjects) -> BTreeSet<usize> {
        let mut found = BTreeSet::new();
        found.extend(self.tools.fitting(&without_hyphens(call.tool)));
        for spelling in call.spellings {
            found.extend(self.commands.fitting(spelling));
        }
        if call.removes {
            found.extend(self.paths.positions.values().flatten());
        }
        for file in &call.files {
            found.extend(self.paths.fitting(file));
            // A pattern may hold at any depth, or from the folder of a scope.
            for (slash, _) in file.match_indices('/') {
                found.extend(self.paths.fitting(&file[slash + 1..]));
            }
        }
        found
    }
}

/// The positions of guards, by what a pattern of theirs starts with. The empty start fits all.
#[derive(Default)]
struct Starts {
    positions: BTreeMap<String, Vec<usize>>,
    lengths: BTreeSet<usize>,
}

impl Starts {
    fn add(&mut self, start: &str, position: usize) {
        self.lengths.insert(start.len());
        let positions = self.positions.entry(start.into()).or_default();
        positions.push(position);
    }

    fn fitting(&self, subject: &str) -> impl Iterator<Item = &usize> {
        let starts = self.lengths.iter().filter_map(|end| subject.get(..*end));
        starts.filter_map(|it| self.positions.get(it)).flatten()
    }
}

fn path_start(pattern: &str) -> &str {
    let bare = path::bare_glob(pattern).trim_start_matches("**/");
    let end = bare.find(['*', '?', '[', '{', '\\']).unwrap_or(bare.len());
    bare[..end].trim_end_matches('/')
}

fn tool_starts(pattern: &str) -> Vec<String> {
    match Matcher::new(pattern).ok().and_then(|it| it.names()) {
        Some(names) => names.into_iter().map(without_hyphens).collect(),
        None => vec![String::new()],
    }
}

/// Some clients spell a server's name so.
fn without_hyphens(tool: &str) -> String {
    tool.replace('-', "_")
}
