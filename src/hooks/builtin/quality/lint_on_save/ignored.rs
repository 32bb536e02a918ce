//! The files that a project keeps its tools away from.
//!
//! A tool that is handed one file reads only the lists beside its nearest config, or none. So the
//! lists of every folder up to the root are read here.

use std::fs;
use std::path::Path;

use ignore::Match;
use ignore::gitignore::GitignoreBuilder;
use regex_lite::RegexBuilder;
use serde_json::Value;

pub enum List {
    /// A file like `.gitignore`.
    File(&'static str),
    /// Such patterns in a TOML file, at a JSON pointer.
    Globs(&'static str, &'static str),
    /// A regular expression there, for paths that start with a slash.
    Pattern(&'static str, &'static str),
}

/// `folders` lead from the file's own up to the root.
pub fn is_ignored(lists: &[List], file: &Path, folders: &[impl AsRef<Path>]) -> bool {
    let mut lists = lists.iter().chain([&List::File(".gitignore")]);
    lists.any(|list| {
        let mut folders = folders.iter();
        folders.find_map(|folder| list.verdict(folder.as_ref(), file)) == Some(true)
    })
}

impl List {
    /// `None` where the list in this folder says nothing of the file.
    fn verdict(&self, folder: &Path, file: &Path) -> Option<bool> {
        let below = file.strip_prefix(folder).ok()?;
        match self {
            Self::File(name) => {
                let text = fs::read_to_string(folder.join(name)).ok()?;
                by_globs(text.trim_start_matches('\u{feff}').lines(), below)
            }
            Self::Globs(name, pointer) => {
                let globs = setting(&folder.join(name), pointer)?;
                let globs = globs.as_array()?.iter().filter_map(Value::as_str);
                by_globs(globs.map(|glob| glob.trim_start_matches("./")), below)
            }
            Self::Pattern(name, pointer) => {
                let pattern = setting(&folder.join(name), pointer)?;
                let pattern = pattern.as_str().filter(|it| !it.trim().is_empty())?;
                let pattern = RegexBuilder::new(pattern)
                    .ignore_whitespace(pattern.contains('\n'))
                    .build()
                    .ok()?;
                let path = format!("/{}", below.to_string_lossy().replace('\\', "/"));
                if pattern.is_match(&path) {
                    Some(true)
                } else {
                    None
                }
            }
        }
    }
}

fn by_globs<'a>(globs: impl Iterator<Item = &'a str>, file: &Path) -> Option<bool> {
    let mut builder = GitignoreBuilder::new(".");
    for glob in globs {
        _ = builder.add_line(None, glob);
    }
    let globs = builder.build().ok()?;
    match globs.matched_path_or_any_parents(file, false) {
        Match::None => None,
        verdict => Some(verdict.is_ignore()),
    }
}

fn setting(file: &Path, pointer: &str) -> Option<Value> {
    let config: Value = toml_edit::de::from_str(&fs::read_to_string(file).ok()?).ok()?;
    config.pointer(pointer).cloned()
}
