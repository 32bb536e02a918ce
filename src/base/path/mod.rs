//! Paths: relative ones as a type, patterns of them, and where one really leads.

mod globs;
mod portable;
mod relative;

use std::path::{Component, Path, PathBuf};

pub use globs::{LOOK_LIMIT, bare_glob, check_glob, expand_stars, glob, parse_glob};
pub use portable::unportable;
pub use relative::{RelPath, check_name, has_drive, is_local};

use crate::base::folders;

/// No file system takes a longer path.
pub const LENGTH_LIMIT: usize = 4096;
const LINK_LIMIT: u8 = 8;

/// Resolves `.` and `..` without looking at the disk.
pub fn normalize(path: &Path) -> PathBuf {
    let mut clean = PathBuf::new();
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir => {
                clean.pop();
            }
            _ => clean.push(part),
        }
    }
    clean
}

/// Where a write to `path` lands. Links are followed even if the file or its folder is missing.
pub fn resolve(path: &Path) -> PathBuf {
    if path.as_os_str().len() > LENGTH_LIMIT {
        normalize(path)
    } else {
        follow(path, LINK_LIMIT)
    }
}

fn follow(path: &Path, links_left: u8) -> PathBuf {
    // One `lstat` for each missing part is much cheaper than to resolve each.
    let mut there = path;
    while there.symlink_metadata().is_err() {
        if there.ends_with("..") {
            return follow(&normalize(path), links_left);
        }
        let Some(parent) = there.parent() else {
            return normalize(path);
        };
        there = parent;
    }
    let mut real = dunce::canonicalize(there).unwrap_or_else(|_| dangling(there, links_left));
    real.extend(path.strip_prefix(there).into_iter().flatten());
    real
}

/// Where a link leads whose target is missing.
fn dangling(link: &Path, links_left: u8) -> PathBuf {
    let (Some(parent), Some(name)) = (link.parent(), link.file_name()) else {
        return normalize(link);
    };
    let parent = follow(parent, links_left);
    match link.read_link() {
        Ok(target) if links_left > 0 => follow(&parent.join(target), links_left - 1),
        _ => parent.join(name),
    }
}

pub fn expand_home(text: &str) -> PathBuf {
    match (Path::new(text).strip_prefix("~"), folders::home()) {
        (Ok(rest), Some(home)) => home.join(rest),
        _ => text.into(),
    }
}

pub fn with_slashes(path: &Path) -> String {
    path.to_string_lossy()
        .replace(std::path::MAIN_SEPARATOR, "/")
}

/// On Windows, a path that starts at a drive, be it spelt `C:/x` or, as Git Bash does, `/c/x`.
pub fn on_drive(given: &str) -> Option<PathBuf> {
    let ([drive, b':', ..] | [b'/', drive] | [b'/', drive, b'/', ..]) = given.as_bytes() else {
        return None;
    };
    if !cfg!(windows) || !drive.is_ascii_alphabetic() {
        return None;
    }
    let rest = given.get(2..)?;
    let path = format!("{}:/{rest}", char::from(drive.to_ascii_uppercase()));
    Some(normalize(Path::new(&path)))
}
