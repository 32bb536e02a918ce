//! Sorts the diffs of many projects by who gets them, so that each is read once.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};

/// The changes that exactly these projects get.
pub struct Group<'a> {
    pub projects: Vec<&'a str>,
    pub patch: String,
}

/// Takes each project with its patch. What most projects get comes first.
pub fn of<'a>(patches: impl Iterator<Item = (&'a str, &'a str)>) -> Vec<Group<'a>> {
    let mut by_file: Vec<Group> = Vec::new();
    let mut positions = HashMap::new();
    for (project, patch) in patches {
        for file in files(patch) {
            let position = *positions.entry(essence(&file)).or_insert(by_file.len());
            match by_file.get_mut(position) {
                Some(group) => group.projects.push(project),
                None => by_file.push(Group {
                    projects: vec![project],
                    patch: file,
                }),
            }
        }
    }

    let mut merged: BTreeMap<_, String> = BTreeMap::new();
    for Group { projects, patch } in by_file {
        let key = (Reverse(projects.len()), projects);
        merged.entry(key).or_default().push_str(&patch);
    }
    let groups = merged.into_iter();
    groups
        .map(|((_, projects), patch)| Group { projects, patch })
        .collect()
}

/// The diff of each file. A sentence, such as "Binary file x differs", counts as one.
fn files(patch: &str) -> Vec<String> {
    let lines: Vec<&str> = patch.split_inclusive('\n').collect();
    let mut files: Vec<String> = Vec::new();
    for (index, line) in lines.iter().enumerate() {
        let is_header = matches!(&lines[index..], [old, new, hunk, ..]
            if old.starts_with("--- ") && new.starts_with("+++ ") && hunk.starts_with("@@ "));
        let is_sentence = !line.starts_with([' ', '+', '-', '@', '\\']);
        match files.last_mut() {
            Some(file) if !is_header && !is_sentence => file.push_str(line),
            _ => files.push((*line).into()),
        }
    }
    files
}

/// A change is the same at another line, and between other lines of the project's own.
fn essence(file: &str) -> String {
    let lines = file.split_inclusive('\n');
    lines.filter(|line| !line.starts_with([' ', '@'])).collect()
}
