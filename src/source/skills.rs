//! Searches a repository that has no manifest for its skills.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result};

use super::tree::{Node, Tree};
use crate::base::disk::Reader;
use crate::base::path::RelPath;

const DEPTH: usize = 8;
/// What tools put there. These are not even looked into.
const GENERATED: [&str; 7] = [
    ".git",
    ".venv",
    "venv",
    "node_modules",
    "target",
    "apm_modules",
    "worktrees",
];
/// A skill below one of these is material for something else.
const ASIDE: [&str; 18] = [
    "test",
    "tests",
    "__tests__",
    "testdata",
    "fixtures",
    "__fixtures__",
    "evals",
    "example",
    "examples",
    "samples",
    "template",
    "templates",
    "docs",
    "dist",
    "vendor",
    "translations",
    "i18n",
    "locales",
];
const BLANKS: [&str; 4] = ["template", "_template", "skill-template", "template-skill"];
/// Codes that are no English words or abbreviations, as `it` and `qa` are.
const LANGUAGES: [&str; 14] = [
    "zh", "cn", "ja", "jp", "ko", "kr", "es", "fr", "de", "ru", "pt", "tr", "vi", "th",
];

pub struct Skill {
    pub folder: RelPath,
    /// Its folder's name, after that of its category if another skill has the same.
    pub name: String,
}

#[derive(Default)]
pub struct Found {
    pub skills: Vec<Skill>,
    /// The folders with a `SKILL.md` that are one client's version of another, translations,
    /// templates or test material.
    pub passed_over: Vec<RelPath>,
}

pub fn search(tree: &Tree, reader: &Reader) -> Result<Found> {
    let mut folders = Vec::new();
    collect(tree, "", reader, &mut folders)?;
    // What a client's own folder holds is often a copy, so it comes last.
    folders.sort_by_key(|it| (it.starts_with('.'), it.split('/').count(), it.clone()));

    let mut found = Found::default();
    let mut taken: BTreeMap<String, RelPath> = BTreeMap::new();
    let has_original = folders
        .iter()
        .any(|it| !is_aside(it) && !is_translation(it));
    for folder in folders {
        let is_aside = is_aside(&folder) || (has_original && is_translation(&folder));
        match taken.get(folder.name()) {
            Some(first) if !is_aside && is_copy(&folder, first, tree, reader)? => {}
            Some(_) if folder.starts_with('.') => found.passed_over.push(folder),
            _ if is_aside => found.passed_over.push(folder),
            _ => {
                let name = free_name(&folder, &taken);
                taken.entry(name.clone()).or_insert_with(|| folder.clone());
                found.skills.push(Skill { folder, name });
            }
        }
    }
    Ok(found)
}

/// The folders below `folder` that hold a `SKILL.md`. What lies in a skill is part of it.
pub fn collect(tree: &Tree, folder: &str, reader: &Reader, found: &mut Vec<RelPath>) -> Result<()> {
    let Some(root) = tree.root().filter(|_| folder.split('/').count() <= DEPTH) else {
        return Ok(());
    };
    let start = root.join(folder);
    // The stat cache must notice a skill that is added.
    if !reader.stat(&start)?.is_some_and(|meta| meta.is_dir()) {
        return Ok(());
    }
    let entries = start.read_dir();
    for entry in entries.with_context(|| format!("cannot list {}", tree.show(folder)))? {
        let entry = entry?;
        let kind = entry.file_type()?;
        let path = entry.path();
        if kind.is_file() || is_generated(&path) {
            continue;
        }
        let Ok(inner) = RelPath::below(root, &path) else {
            continue;
        };
        if is_aside(&inner) && tree.require_checked_out(&path).is_err() {
            continue;
        }
        if path.is_dir() && tree.node(&format!("{inner}/SKILL.md"), reader)? == Node::File {
            found.push(inner);
        } else if kind.is_dir() {
            collect(tree, &inner, reader, found)?;
        }
    }
    Ok(())
}

fn is_generated(path: &Path) -> bool {
    let is_named = GENERATED.iter().any(|name| path.ends_with(name));
    is_named && !path.join("SKILL.md").exists()
}

/// Whether a skill in this folder would be a template, or lie among tests and the like.
pub fn is_aside(folder: &RelPath) -> bool {
    // Below `skills/`, a folder such as `docs` or `test` may well be a category.
    let holds_material = |above: &str| {
        let name = above.rsplit('/').next().unwrap_or(above);
        let is_category = above.starts_with("skills/") && matches!(name, "docs" | "test");
        !is_category && ASIDE.contains(&name.to_lowercase().as_str())
    };
    BLANKS.contains(&folder.name()) || folder.ancestors().skip(1).any(holds_material)
}

fn is_translation(folder: &RelPath) -> bool {
    folder.split('/').rev().skip(1).any(|name| {
        let (language, region) = name.split_once(['-', '_']).unwrap_or((name, ""));
        LANGUAGES.contains(&language) && region.len() <= 4
    })
}

fn is_copy(one: &RelPath, other: &RelPath, tree: &Tree, reader: &Reader) -> Result<bool> {
    let files = |folder| tree.files_even_ignored(folder, reader).ok();
    let bytes = |it: &RelPath| anyhow::Ok(tree.blob(&it.join("SKILL.md")?, reader)?.bytes);
    Ok(bytes(one)? == bytes(other)? && files(one) == files(other))
}

fn free_name(folder: &RelPath, taken: &BTreeMap<String, RelPath>) -> String {
    let mut name = folder.name().to_owned();
    for category in folder.split('/').rev().skip(1) {
        if !taken.contains_key(&name) {
            break;
        }
        name = format!("{}-{name}", category.trim_start_matches('.'));
    }
    name
}
