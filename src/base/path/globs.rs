//! Patterns that stand for several paths.

use std::path::{Path, PathBuf};

use anyhow::Result;
use globset::{Glob, GlobBuilder, GlobMatcher};

use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::wildcard::wildcard;

/// How many of the files behind a `*`, or in a copied folder, a hook call has time to look at.
pub const LOOK_LIMIT: usize = 128;

/// `*` stays within a folder and `**` crosses folders.
pub fn glob(pattern: &str) -> Result<GlobMatcher> {
    Ok(parse_glob(pattern)?.compile_matcher())
}

/// The same, to be compiled in a set with others.
pub fn parse_glob(pattern: &str) -> Result<Glob> {
    build(GlobBuilder::new(bare_glob(pattern)).literal_separator(true))
}

/// Without the `./` and the slashes at its ends, which do not change what it matches.
pub fn bare_glob(pattern: &str) -> &str {
    pattern.trim_start_matches("./").trim_matches('/')
}

/// Checks the syntax alone, which is much cheaper than compiling the pattern.
pub fn check_glob(pattern: &str) -> Result<()> {
    build(&GlobBuilder::new(pattern))?;
    Ok(())
}

fn build(builder: &GlobBuilder) -> Result<Glob> {
    builder
        .build()
        .map_err(|error| Diagnostic::new(Code::Syntax, error).into())
}

/// What a path with `*` in it stands for on disk, as in the shell; nothing for one without.
pub fn expand_stars(path: &Path) -> Vec<PathBuf> {
    let has_star = |path: &Path| path.as_os_str().as_encoded_bytes().contains(&b'*');
    if !has_star(path) {
        return Vec::new();
    }
    let Some(start) = path.ancestors().find(|above| !has_star(above)) else {
        return Vec::new();
    };

    let mut paths = vec![start.to_owned()];
    for pattern in path.iter().skip(start.iter().count()) {
        paths = matching_entries(&paths, &pattern.to_string_lossy());
    }
    paths
}

fn matching_entries(folders: &[PathBuf], pattern: &str) -> Vec<PathBuf> {
    // As in the shell, a star does not match the dot that starts a hidden name.
    let fits = |name: &str| {
        wildcard(pattern, name) && (pattern.starts_with('.') || !name.starts_with('.'))
    };
    folders
        .iter()
        .filter_map(|folder| folder.read_dir().ok())
        .flat_map(|entries| entries.filter_map(Result::ok))
        .filter(|entry| fits(&entry.file_name().to_string_lossy()))
        .take(LOOK_LIMIT)
        .map(|entry| entry.path())
        .collect()
}
