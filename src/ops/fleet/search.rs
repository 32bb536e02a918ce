//! Finds the projects and the git repositories in some folders.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use walkdir::WalkDir;

use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::path;
use crate::catalog::is_catalog;
use crate::project::{INTENT, Project};

const SEARCH_DEPTH: usize = 8;
/// These hold other people's code, and are not searched.
const SKIPPED_FOLDERS: [&str; 3] = ["node_modules", "target", "vendor"];

#[derive(Clone, Copy, PartialEq)]
pub enum Reach {
    /// The projects that are set up.
    Projects,
    /// Also the repositories that have none.
    Everything,
    /// The same, without the submodules and other checkouts that lie in a repository.
    Outermost,
}

/// What these folders hold. A folder with nothing stays in the list, and so is reported.
pub fn find(folders: &[PathBuf], reach: Reach) -> Vec<PathBuf> {
    let mut found = Vec::new();
    let mut seen = BTreeSet::new();
    for folder in folders {
        let members = members_of(folder, reach);
        if members.is_empty() {
            found.push(folder.clone());
        }
        for member in members {
            if seen.insert(path::resolve(&member)) {
                found.push(member);
            }
        }
    }
    found
}

fn members_of(folder: &Path, reach: Reach) -> Vec<PathBuf> {
    if reach == Reach::Projects {
        return search(folder, is_project);
    }
    let mut members = Vec::new();
    for top in search(folder, is_member) {
        // A repository whose project lies in a subfolder has adopted, and gets no second one.
        let (own, foreign): (Vec<_>, Vec<_>) = search(&top, is_project)
            .into_iter()
            .partition(|project| is_same_checkout(&top, project));
        if own.is_empty() {
            members.push(top);
        }
        members.extend(own);
        if reach == Reach::Everything {
            members.extend(foreign);
        }
    }
    members
}

/// The folders that are wanted, without those inside one of them.
fn search(folder: &Path, is_wanted: fn(&Path) -> bool) -> Vec<PathBuf> {
    let mut found = Vec::new();
    let mut walk = WalkDir::new(folder)
        .max_depth(SEARCH_DEPTH)
        .sort_by_file_name()
        .into_iter();
    while let Some(entry) = walk.next() {
        let entry = match entry {
            Ok(entry) if !entry.file_type().is_file() => entry,
            _ => continue,
        };
        let name = entry.file_name().to_string_lossy();
        let is_skipped =
            entry.depth() > 0 && (name.starts_with('.') || SKIPPED_FOLDERS.contains(&&*name));
        let is_found = !is_skipped && is_wanted(entry.path());

        if (is_found || is_skipped) && entry.file_type().is_dir() {
            walk.skip_current_dir();
        }
        if is_found {
            found.push(entry.into_path());
        }
    }
    found
}

fn is_project(folder: &Path) -> bool {
    folder.join(INTENT).is_file() && !is_user_tier(folder)
}

fn is_member(folder: &Path) -> bool {
    (folder.join(INTENT).is_file() || has_git(folder)) && !is_user_tier(folder)
}

fn is_user_tier(folder: &Path) -> bool {
    Project::at(folder).is_ok_and(|found| found.is_user_tier())
}

fn has_git(folder: &Path) -> bool {
    folder.join(".git").exists()
}

fn is_same_checkout(top: &Path, inner: &Path) -> bool {
    let mut between = inner.ancestors().take_while(|folder| *folder != top);
    !between.any(has_git)
}

/// Fails for a folder in which the search found nothing, so that it is not taken for a project.
pub fn require_member(folder: &Path) -> Result<()> {
    Project::at(folder)?;
    if !is_member(folder) {
        let message = format!(
            "{} holds no project and no git repository",
            folder.display()
        );
        let help = "name the repositories, or a folder above them";
        bail!(Diagnostic::new(Code::Missing, message).help(help));
    }
    Ok(())
}

/// Whether the folder offers packages, and so is no place to install those of `address`.
pub fn is_supplier(folder: &Path, address: &str) -> bool {
    let address = address.strip_prefix("file://").unwrap_or(address);
    let without_ref = address.rsplit_once(['@', '#']).map(|(before, _)| before);
    let root = path::resolve(folder);
    let is_addressed = [Some(address), without_ref]
        .into_iter()
        .flatten()
        .filter_map(|given| dunce::canonicalize(path::expand_home(given)).ok())
        .any(|named| named == root || named == root.join(".git"));
    is_addressed || (is_catalog(folder) && !is_project(folder))
}
