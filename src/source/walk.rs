//! Lists the files below one folder of a tree.

use std::path::Path;

use anyhow::{Result, bail};
use walkdir::WalkDir;

use super::ignored::Ignores;
use super::tree::{FILE_COUNT_LIMIT, Tree, is_litter};
use crate::base::diagnostic::{Code, Diagnostic, Location};
use crate::base::disk::{NESTING_LIMIT, Reader};
use crate::base::path::{self, RelPath};

/// Relative to `start`. Litter is left out, and so is what `ignores` cover.
pub fn files(
    tree: &Tree,
    start: &Path,
    ignores: Option<&Ignores>,
    reader: &Reader,
) -> Result<Vec<RelPath>> {
    let mut files = Vec::new();
    tree.require_checked_out(start)?;
    if !reader.stat(start)?.is_some_and(|meta| meta.is_dir()) {
        return Ok(files);
    }
    let is_left_out = |path: &Path, is_folder: bool| match ignores {
        _ if is_litter(path) => Ok(true),
        Some(ignores) => ignores.cover(path, is_folder, reader),
        None => Ok(false),
    };

    let mut walk = WalkDir::new(tree.confined(start.into())?)
        .follow_links(true)
        .into_iter();
    let mut seen = 0;
    while let Some(entry) = walk.next() {
        let entry = match entry {
            Ok(entry) => entry,
            // Emacs locks a file with a dangling link.
            Err(error) if is_left_out(error.path().unwrap_or(start), false)? => continue,
            Err(error) => {
                tree.require_checked_out(error.path().unwrap_or(start))?;
                bail!(unreadable(&error, start));
            }
        };
        let is_folder = entry.file_type().is_dir();
        if is_left_out(entry.path(), is_folder)? {
            if is_folder {
                walk.skip_current_dir();
            }
            continue;
        }
        if entry.path_is_symlink() {
            tree.confined(entry.path().into())?;
            tree.require_checked_out(entry.path())?;
        }
        check_limits(&entry, seen, start)?;
        seen += 1;

        if is_folder {
            // The stat cache must notice a file that is added to this folder.
            reader.stat(entry.path())?;
            continue;
        }
        let inner = entry.path().strip_prefix(start)?;
        if reads_as_path(inner) {
            let message = "left out, since Windows takes such a name for a drive or a folder";
            let warning = Diagnostic::new(Code::Loss, message).help("rename it");
            reader.warn(warning.at(Location::file(entry.path().display())));
        } else {
            files.push(RelPath::of(inner, entry.path())?);
        }
    }
    Ok(files)
}

/// No lock can hold such a path.
fn reads_as_path(relative: &Path) -> bool {
    let bytes = relative.as_os_str().as_encoded_bytes();
    if !bytes.contains(&b':') && !bytes.contains(&b'\\') {
        return false;
    }
    let mut names = relative.iter().map(|name| name.to_string_lossy());
    names.any(|name| path::has_drive(&name) || name.contains('\\'))
}

fn check_limits(entry: &walkdir::DirEntry, seen: usize, start: &Path) -> Result<()> {
    if entry.depth() > NESTING_LIMIT {
        let path = entry.path().display();
        let message = format!("{path} is nested deeper than the limit of {NESTING_LIMIT}");
        bail!(Diagnostic::new(Code::Limit, message).help("flatten it"));
    }
    if seen > FILE_COUNT_LIMIT {
        let path = start.display();
        let message = format!("{path} holds more than the limit of {FILE_COUNT_LIMIT} files");
        bail!(Diagnostic::new(Code::Limit, message).help("split it"));
    }
    Ok(())
}

fn unreadable(error: &walkdir::Error, start: &Path) -> Diagnostic {
    let path = error.path().unwrap_or(start);
    let cause = match error.io_error() {
        Some(cause) => cause.to_string(),
        None => error.to_string(),
    };
    Diagnostic::new(Code::Io, cause)
        .during(format!("cannot read {}", path.display()))
        .help("repair or remove it")
}
