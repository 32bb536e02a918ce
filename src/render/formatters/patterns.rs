//! The outputs as patterns, which all the tools read alike. The user's files beside them stay out.

use std::collections::BTreeSet;

use crate::base::path::RelPath;

/// The folder of such a file is one item, and gets one pattern.
const SKILL: &str = "/SKILL.md";
/// The tools escape these in different ways, but each takes `?` for any one character.
const SPECIAL: &str = "*[]{}()!#|\\";

/// Relative to the project's root.
pub fn of(paths: &[&RelPath]) -> BTreeSet<String> {
    let skills: BTreeSet<&str> = paths
        .iter()
        .filter_map(|path| path.strip_suffix(SKILL))
        .filter(|folder| folder.matches('/').count() > 1)
        .collect();
    let mut patterns = BTreeSet::new();
    for path in paths {
        let skill = path.ancestors().filter(|it| skills.contains(it)).min();
        patterns.insert(match skill {
            Some(folder) => format!("{}/**", escape(folder)),
            None => escape(path),
        });
    }
    patterns
}

fn escape(path: &str) -> String {
    path.replace(|c: char| SPECIAL.contains(c) || c.is_control(), "?")
}
