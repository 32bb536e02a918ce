//! Files that lie where Claude Code does not look.

use std::path::Path;

use crate::doctor::checker::Checker;
use crate::doctor::finding::FindingId;
use crate::model::item::Kind;

const NOTE_NAMES: [&str; 6] = [
    "README",
    "CLAUDE",
    "AGENTS",
    "INDEX",
    "LICENSE",
    "CHANGELOG",
];

/// The name that a file's place in `folder` gives it. `None` if the client does not load it.
pub fn name<'a>(
    checker: &Checker,
    kind: Kind,
    folder: &Path,
    relative: &'a str,
) -> Option<&'a str> {
    if kind == Kind::Skill {
        return skill_name(checker, folder, relative);
    }
    let extension = relative.rsplit_once('.').unwrap_or_default().1;
    if kind == Kind::Rule && matches!(extension, "mdc" | "txt" | "markdown") {
        checker.report(
            FindingId::FileNotLoaded,
            &checker.site(&folder.join(relative)),
            "Claude Code loads only `.md` files as rules",
            "rename it to end in `.md`",
        );
    }
    relative.strip_suffix(".md")
}

fn skill_name<'a>(checker: &Checker, folder: &Path, relative: &'a str) -> Option<&'a str> {
    let is_misplaced = match relative.split_once('/') {
        Some((name, "SKILL.md")) => return Some(name),
        Some((top, rest)) => {
            let file_name = rest.rsplit('/').next().unwrap_or_default();
            if !file_name.eq_ignore_ascii_case("SKILL.md") {
                return None;
            }
            // A file system that ignores case finds `skill.md` too.
            let is_found = folder.join(top).join("SKILL.md").exists();
            if is_found && !rest.contains('/') {
                return Some(top);
            }
            !is_found && !top.starts_with(['.', '_'])
        }
        None => relative
            .strip_suffix(".md")
            .is_some_and(|stem| !is_note(stem)),
    };
    if is_misplaced {
        checker.report(
            FindingId::SkillMisplaced,
            &checker.site(&folder.join(relative)),
            "Claude Code does not find a skill here",
            "move it to skills/NAME/SKILL.md, one folder deep",
        );
    }
    None
}

/// Whether a file of this name is for people, like a README.
pub fn is_note(stem: &str) -> bool {
    let stem = stem.to_uppercase();
    NOTE_NAMES.iter().any(|name| stem.starts_with(name))
}
