//! The files that Gemini may mean by a path.
//!
//! A hook gets the path as the model wrote it. Gemini itself drops NUL characters and a leading
//! `@`, decodes `%` escapes, and searches the workspace for a file to edit that is not there.

use std::collections::{BTreeSet, VecDeque};
use std::fs;
use std::path::{Path, PathBuf};

use crate::base::{git, path};

/// Gemini searches 50 folders, but does not count those that it ignores.
const FOLDER_LIMIT: usize = 5000;
/// Gemini decodes a path again at each of the steps that pass it on.
const DECODING_ROUNDS: usize = 4;

/// Where a call that reads or writes `given` may end up.
pub fn of_file(workspace: &Path, given: &str) -> Vec<PathBuf> {
    with_decoded(vec![workspace.join(cleaned(workspace, given))])
}

/// The same for a call that needs the file to exist.
pub fn of_existing_file(workspace: &Path, given: &str) -> Vec<PathBuf> {
    let name = cleaned(workspace, given);
    let direct = workspace.join(&name);
    if Path::new(given).is_absolute() {
        return with_decoded(vec![direct]);
    }

    // The first decoding comes before Gemini looks whether the file is there.
    let mut files = Vec::new();
    if !decoded(&direct).as_ref().unwrap_or(&direct).exists() {
        files = search(workspace, &name);
    }
    if files.is_empty() {
        files.push(direct);
    }
    with_decoded(files)
}

/// An `@` stays where it is part of a name on disk, as in `@types/`.
fn cleaned(workspace: &Path, given: &str) -> String {
    const SEPARATORS: [char; 2] = ['/', '\\'];

    let name = given.replace('\0', "");
    let Some(rest) = name.strip_prefix('@') else {
        return name;
    };
    let stripped = rest.trim_start_matches(SEPARATORS);
    let first = rest.split(SEPARATORS).next().unwrap_or_default();
    let is_on_disk = path::normalize(&workspace.join(&name)).exists()
        || !first.is_empty() && workspace.join(format!("@{first}")).exists();
    if is_on_disk || stripped.is_empty() {
        name
    } else {
        stripped.into()
    }
}

fn with_decoded(files: Vec<PathBuf>) -> Vec<PathBuf> {
    let mut all = Vec::new();
    for file in files {
        let spellings = std::iter::successors(Some(file), |file| decoded(file));
        all.extend(spellings.take(1 + DECODING_ROUNDS));
    }
    all
}

/// As JavaScript's `decodeURIComponent`. `None` without an escape, or with a faulty one.
fn decoded(file: &Path) -> Option<PathBuf> {
    let (start, escaped) = file.to_str()?.split_once('%')?;
    let mut bytes = Vec::from(start);
    for part in escaped.split('%') {
        let (digits, rest) = part.split_at_checked(2)?;
        bytes.push(u8::from_str_radix(digits, 16).ok()?);
        bytes.extend(rest.bytes());
    }
    Some(String::from_utf8(bytes).ok()?.into())
}

/// The files of the same name whose path ends in `name`. As in Gemini, that is compared as text,
/// so `den/a.txt` finds `golden/a.txt`.
fn search(workspace: &Path, name: &str) -> Vec<PathBuf> {
    let ending = name.replace('\\', "/");
    let is_match = |file: &Path| {
        file.file_name() == Path::new(name).file_name()
            && path::with_slashes(file).ends_with(&ending)
    };

    let mut found = BTreeSet::new();
    let mut folders = VecDeque::from([workspace.to_owned()]);
    for _ in 0..FOLDER_LIMIT {
        let Some(folder) = folders.pop_front() else {
            break;
        };
        for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
            let file = entry.path();
            if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                folders.push_back(file);
            } else if is_match(&file) {
                found.insert(file);
            }
        }
    }

    // Ignored folders may have used up the limit, and git can list what lies beyond them.
    if !folders.is_empty() {
        let arguments = ["ls-files", "-z", "-c", "-o", "--exclude-standard"];
        let listed = git::ask_quickly(workspace, &arguments).unwrap_or_default();
        let files = listed.split('\0').map(|file| workspace.join(file));
        found.extend(files.filter(|file| is_match(file)));
    }
    found.into_iter().collect()
}
