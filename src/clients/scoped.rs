//! The clients' places in the folders of a monorepo.

use super::specs;
use crate::base::path::RelPath;

/// Git and GitHub run what lies in these.
const FOREIGN_FOLDERS: [&str; 2] = [".git", ".github"];

/// The part of `folder` that keeps it from being a scope: a folder of git's or of a client's.
pub fn reserved_part(folder: &str) -> Option<&str> {
    let is_reserved = |part: &&str| {
        let places = specs().flat_map(|spec| spec.owns);
        places
            .filter_map(|place| Some(place.split_once('/')?.0))
            .chain(FOREIGN_FOLDERS)
            // Windows passes over dots and spaces at the end of a name.
            .any(|name| name.eq_ignore_ascii_case(part.trim_end_matches(['.', ' '])))
    };
    folder.split('/').find(is_reserved)
}

/// The scope's folder and the rest, if `path` is a place that some client has in a scope.
pub fn split_scoped(path: &RelPath) -> Option<(&str, &str)> {
    let mut cuts = path.match_indices('/');
    let (folder, rest) = cuts.find_map(|(at, _)| {
        let (folder, rest) = (&path[..at], &path[at + 1..]);
        specs()
            .find(|spec| spec.may_own_in_scope(rest))
            .map(|_| (folder, rest))
    })?;
    match reserved_part(folder) {
        Some(_) => None,
        None => Some((folder, rest)),
    }
}

/// The path as the root would have it.
pub(super) fn without_scope(path: &str) -> &str {
    let known = RelPath::new(path).ok();
    let rest = known.as_ref().and_then(split_scoped);
    rest.and_then(|(_, rest)| path.get(path.len().checked_sub(rest.len())?..))
        .unwrap_or(path)
}
