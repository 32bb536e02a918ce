//! Submodules that are not checked out. One looks like an empty folder, and read as such it would
//! have a sync delete all that came from it.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use super::skills::is_aside;
use super::tree::is_litter;
use crate::base::diagnostic::{Code, Diagnostic, Location};
use crate::base::disk::NESTING_LIMIT;
use crate::base::path::RelPath;

/// Those that a folder lies in, or that lie in it. One is a fault only once it is needed.
#[derive(Default)]
pub struct MissingSubmodules(Vec<Submodule>);

struct Submodule {
    folder: PathBuf,
    name: RelPath,
    declared: Location,
}

impl MissingSubmodules {
    /// Around `root`, which is in the work tree at `top`.
    pub fn find(top: &Path, root: &Path) -> Self {
        let mut missing = Self::default();
        missing.add_those_of(top, root, 0);
        missing
    }

    fn add_those_of(&mut self, top: &Path, root: &Path, depth: usize) {
        for submodule in declared_in(top) {
            let folder = &submodule.folder;
            if !folder.starts_with(root) && !root.starts_with(folder) {
                continue;
            }
            if !is_checked_out(folder) {
                self.0.push(submodule);
            } else if depth < NESTING_LIMIT && !folder.is_symlink() {
                self.add_those_of(folder, root, depth + 1);
            }
        }
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Fails if `path` is one, or lies in one.
    pub fn refuse_at(&self, path: &Path) -> Result<()> {
        refuse(self.0.iter().find(|it| path.starts_with(&it.folder)))
    }

    /// Fails if one lies in `folder`.
    pub fn refuse_below(&self, folder: &Path) -> Result<()> {
        refuse(self.0.iter().find(|it| it.folder.starts_with(folder)))
    }
}

/// Whether a fetched commit has submodules that could matter to a source at its folder `inner`.
pub fn may_hold_content(checkout: &Path, inner: &str) -> bool {
    let source = checkout.join(inner);
    declared_in(checkout).iter().any(|it| {
        let is_near = it.folder.starts_with(&source) || source.starts_with(&it.folder);
        is_near && it.folder.is_dir() && !is_aside(&it.name)
    })
}

fn refuse(submodule: Option<&Submodule>) -> Result<()> {
    if let Some(Submodule { name, declared, .. }) = submodule {
        let message = format!("the submodule `{name}` is not checked out");
        let help = "run `git submodule update --init --recursive` in that repository";
        bail!(
            Diagnostic::new(Code::Missing, message)
                .at(declared.clone())
                .help(help)
        );
    }
    Ok(())
}

fn declared_in(top: &Path) -> Vec<Submodule> {
    let file = top.join(".gitmodules");
    if !file.is_file() {
        return Vec::new();
    }
    let bytes = fs::read(&file).unwrap_or_default();
    let mut submodules = Vec::new();
    for (index, line) in String::from_utf8_lossy(&bytes).lines().enumerate() {
        if let Some((key, value)) = line.split_once('=')
            && key.trim().eq_ignore_ascii_case("path")
            && let Ok(name) = RelPath::new(config_value(value))
        {
            submodules.push(Submodule {
                folder: top.join(&*name),
                name,
                declared: Location::line(file.display(), index + 1),
            });
        }
    }
    submodules
}

/// Without its quotes, or a comment after it.
fn config_value(text: &str) -> &str {
    match text.trim().strip_prefix('"') {
        Some(quoted) => quoted.split('"').next().unwrap_or_default(),
        None => text.split(['#', ';']).next().unwrap_or_default().trim(),
    }
}

fn is_checked_out(folder: &Path) -> bool {
    let has_content = |entries: fs::ReadDir| entries.flatten().any(|it| !is_litter(&it.path()));
    folder.join(".git").exists() || folder.read_dir().is_ok_and(has_content)
}
