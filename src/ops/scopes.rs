//! The folders of a monorepo that have packages of their own.

use anyhow::Result;

use crate::base::disk::Reader;
use crate::base::path::{self, RelPath};
use crate::project::intent::Intent;
use crate::project::{Project, scopes};

/// The scope that `--in` names; `None` for the root. A path starts at the current folder if it
/// leads to a folder from there, and else at the project's root.
pub fn locate(project: &Project, given: &str) -> Result<Option<RelPath>> {
    let current = std::env::current_dir().unwrap_or_default();
    let near = path::normalize(&current.join(given.replace('\\', "/")));
    let folder = if given.is_empty() || !near.is_dir() {
        scopes::parse(given)?
    } else if path::resolve(&near) == project.root {
        None
    } else {
        scopes::parse(project.relative(&near).as_deref().unwrap_or(given))?
    };

    // A scope whose folder is gone must still be named, to uninstall it.
    let reader = Reader::default();
    let intent = Intent::load(project, &reader).ok().flatten();
    if let Some(folder) = &folder
        && !intent.is_some_and(|(intent, _)| intent.scopes.contains_key(&**folder))
    {
        project.check_scope(folder, &reader)?;
    }
    Ok(folder)
}
