//! The files through which a project's formatters and linters are told what to leave alone.

use crate::base::path::RelPath;

pub const PRETTIER_IGNORE: &str = ".prettierignore";
pub const MARKDOWNLINT_IGNORE: &str = ".markdownlintignore";
/// orchex writes one into each top folder that holds Markdown of its own.
pub const MARKDOWNLINT_OPTIONS: &str = ".markdownlint-cli2.jsonc";
/// In the order in which dprint looks for them.
pub const DPRINT_CONFIGS: [&str; 4] = [
    "dprint.json",
    "dprint.jsonc",
    ".dprint.json",
    ".dprint.jsonc",
];

pub fn contains(path: &RelPath) -> bool {
    match path.split_once('/') {
        Some((folder, name)) => folder.starts_with('.') && name == MARKDOWNLINT_OPTIONS,
        None => [PRETTIER_IGNORE, MARKDOWNLINT_IGNORE].contains(&&**path) || is_dprint(path),
    }
}

pub fn is_dprint(path: &str) -> bool {
    DPRINT_CONFIGS.contains(&path)
}
