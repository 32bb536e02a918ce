//! Names that git cannot check out on Windows or macOS.

use std::collections::{BTreeMap, BTreeSet};

use unicode_normalization::UnicodeNormalization;

use super::RelPath;
use crate::base::diagnostic::{Code, Diagnostic, Location};

const FORBIDDEN: [char; 7] = ['<', '>', ':', '"', '|', '?', '*'];
const DEVICES: [&str; 6] = ["con", "prn", "aux", "nul", "conin$", "conout$"];

/// A warning for each such file or folder among `paths`, which may also clash with `neighbours`.
pub fn unportable<'a>(
    paths: impl IntoIterator<Item = &'a RelPath>,
    neighbours: impl IntoIterator<Item = &'a RelPath>,
    show: impl Fn(&str) -> String,
) -> Vec<Diagnostic> {
    let paths: BTreeSet<&str> = paths.into_iter().flat_map(RelPath::ancestors).collect();
    let mut spellings = BTreeMap::new();
    for path in neighbours.into_iter().flat_map(RelPath::ancestors) {
        if !paths.contains(path) {
            spellings.insert(folded(path), path);
        }
    }

    let mut warnings = Vec::new();
    for path in paths {
        let first = *spellings.entry(folded(path)).or_insert(path);
        let message = if let Some(reason) = refused_by_windows(split(path).1) {
            format!("Windows cannot check out a name that {reason}")
        } else if first != path {
            format!("macOS or Windows takes this for {}", show(first))
        } else {
            continue;
        };
        let warning = Diagnostic::new(Code::Caution, message).help("rename it in its source");
        warnings.push(warning.at(Location::file(show(path))));
    }
    warnings
}

fn split(path: &str) -> (&str, &str) {
    path.rsplit_once('/').unwrap_or(("", path))
}

/// The folder, and the name as a file system sees it that ignores case and Unicode's forms.
fn folded(path: &str) -> (&str, String) {
    let (folder, name) = split(path);
    (folder, name.to_lowercase().nfd().collect())
}

fn refused_by_windows(name: &str) -> Option<String> {
    if let Some(sign) = name.chars().find(|sign| FORBIDDEN.contains(sign)) {
        return Some(format!("holds `{sign}`"));
    }
    if name.ends_with(['.', ' ']) {
        return Some("ends in a dot or a space".into());
    }
    let stem = name.split('.').next()?.trim_end().to_lowercase();
    let port = stem.strip_prefix("com").or(stem.strip_prefix("lpt"));
    let is_port = port.is_some_and(|it| it.chars().count() == 1 && "123456789¹²³".contains(it));
    if is_port || DEVICES.contains(&&*stem) {
        return Some(format!("is reserved for the device `{stem}`"));
    }
    None
}
