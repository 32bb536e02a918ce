//! Deletion that reaches out of the project, or further than its words show.

use std::env;
use std::path::{Path, PathBuf};

use super::files::{targets, vital_folder, whole_folder};
use crate::base::folders;
use crate::base::path::{self, has_drive};
use crate::guard::protected::is_secret_file;
use crate::guard::shell::{KNOWN_VARIABLES, MOST_FILES, SOME_FILE, Simple};
use crate::guard::{Breach, RuleId};

const TEMPORARY: [&str; 8] = [
    "/tmp",
    "/var/tmp",
    "/private/tmp",
    "/var/folders",
    "/private/var/folders",
    "/dev/shm",
    "/var/cache",
    "/var/lib/apt",
];
/// What lies in a folder of such a name, or of one with `cache` in it, can be made again.
const REBUILT: [&str; 16] = [
    "tmp",
    "temp",
    ".tmp",
    "node_modules",
    ".npm",
    "_npx",
    ".pnpm-store",
    ".venv",
    "venv",
    "deriveddata",
    "site-packages",
    "target",
    "build",
    "dist",
    ".next",
    ".terraform",
];
const REBUILT_IN_HOME: [&str; 4] = [
    ".m2/repository",
    ".cargo/registry",
    ".nuget/packages",
    "go/pkg/mod",
];

pub fn judge(command: &Simple, project: &Path) -> Option<Breach> {
    let unbounded = |reason: String| Breach::new(RuleId::RmUnbounded, reason);
    match command.program() {
        "rm" | "rimraf" | "unlink" | "shred" => {}
        "find"
            if command
                .words
                .windows(3)
                .any(|it| it == ["-exec", "sudo", "rm"]) =>
        {
            return Some(unbounded(
                "deletes as root whatever it finds. List the files first".into(),
            ));
        }
        "rsync" => return mirror(command, project),
        _ => return None,
    }
    let is_recursive = command.has_flag("rR", "recursive") || command.program() == "rimraf";
    if let Some(what) = nearly_all(command, project) {
        return Some(unbounded(format!(
            "deletes files throughout {what}. List them first"
        )));
    }
    if is_recursive && let Some(what) = with_empty_variables(command, project) {
        return Some(unbounded(format!(
            "deletes {what} if a variable is empty. Write `${{NAME:?}}`"
        )));
    }
    if is_recursive && let Some(what) = after_failed_cd(command, project) {
        return Some(unbounded(format!(
            "deletes {what} if the `cd` before it fails. Join them with `&&`"
        )));
    }
    let sweeps = command
        .operands()
        .any(|it| it.ends_with(SOME_FILE) || it.ends_with("/*"));
    if (is_recursive || sweeps)
        && let Some(target) = outside(command, project)
    {
        let reason = format!("deletes {target}, outside the project, where no snapshot is made");
        return Some(Breach::new(RuleId::RmOutside, reason));
    }
    let named = command.operands().flat_map(|word| command.paths(word));
    let mut removed = named.flat_map(|it| [path::expand_stars(&it), vec![it]].concat());
    if !removed.any(|file| is_secret_file(&file) && !is_rebuilt(&file, project)) {
        return None;
    }
    let reason = "deletes a .env file, whose secrets are in no repository";
    Some(Breach::new(RuleId::EnvLoss, reason))
}

/// A search from the root, or a list of all files from which only a few are taken out.
fn nearly_all(command: &Simple, project: &Path) -> Option<&'static str> {
    command.operands().find_map(|word| {
        let spared = word
            .strip_suffix(MOST_FILES)
            .or(word.split_once("!(").map(|it| it.0));
        if let Some(folder) = spared {
            return vital_folder(&command.resolve(&format!("{folder}."))?, project);
        }
        let start = command.resolve(word.strip_suffix(SOME_FILE)?)?;
        if start.parent().is_some() || command.is_remote {
            return None;
        }
        Some("the machine")
    })
}

fn with_empty_variables(command: &Simple, project: &Path) -> Option<&'static str> {
    command.operands().find_map(|word| {
        let emptied = without_variables(word);
        if emptied == word || emptied.is_empty() {
            return None;
        }
        let target = whole_folder(command.resolve(&emptied)?);
        // `$PREFIX/lib` is rarely an accident, while `$PREFIX/` is.
        let is_whole = target.parent().is_none() || !emptied.starts_with('/');
        vital_folder(&target, project).filter(|_| is_whole)
    })
}

/// The word as it reads where each variable that may be empty is.
fn without_variables(word: &str) -> String {
    let mut pieces = word.split('$');
    let mut emptied = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let rest = piece.trim_start_matches(|c: char| c.is_alphanumeric() || c == '_');
        let name = &piece[..piece.len() - rest.len()];
        if piece.starts_with('(') && !word.contains("mktemp") {
            // A substitution ends at the word's last parenthesis, whatever it holds.
            return emptied + word.rsplit(')').next().unwrap_or_default();
        }
        if name == "USERPROFILE" {
            emptied.extend(["~", rest]);
        } else if name.is_empty() || KNOWN_VARIABLES.contains(&name) || is_set(name) {
            emptied.extend(["$", piece]);
        } else {
            emptied += rest;
        }
    }
    emptied
}

/// The client gives a hook the variables that it gives a command.
fn is_set(name: &str) -> bool {
    env::var_os(name).is_some_and(|value| !value.is_empty())
}

fn after_failed_cd(command: &Simple, project: &Path) -> Option<&'static str> {
    targets(&command.after_failed_cd()?).find_map(|target| vital_folder(&target, project))
}

fn outside(command: &Simple, project: &Path) -> Option<String> {
    if command.is_remote {
        return None;
    }
    // On another system than Windows, such a word would be taken for a name in the project.
    let mut on_drives = command
        .operands()
        .filter(|word| has_drive(word) && !cfg!(windows));
    if let Some(word) = on_drives.find(|it| !it.split(['/', '\\']).any(is_rebuilt_name)) {
        return Some(word.into());
    }
    let searched = command
        .operands()
        .filter_map(|it| command.resolve(it.strip_suffix(SOME_FILE)?));
    let target = targets(command)
        .chain(searched)
        .find(|it| is_outside(it, project))?;
    Some(target.display().to_string())
}

fn is_outside(target: &Path, project: &Path) -> bool {
    // Deleting a link does not follow it, but a link on the way is followed.
    let real = target.parent().map(path::resolve).zip(target.file_name());
    let real = real.map_or_else(|| target.into(), |(folder, name)| folder.join(name));
    !real.starts_with(project) && !is_rebuilt(&real, project)
}

fn is_rebuilt_name(name: &str) -> bool {
    let name = name.to_lowercase();
    name.contains("cache") || REBUILT.contains(&name.as_str())
}

/// The project and the home folder may themselves lie in a temporary one, so only the rest counts.
fn is_rebuilt(target: &Path, project: &Path) -> bool {
    let temporary: Vec<PathBuf> = TEMPORARY
        .iter()
        .map(PathBuf::from)
        .chain([env::temp_dir()])
        .collect();
    let home = folders::home().map(|home| path::resolve(&home));
    let neighbours = project
        .parent()
        .filter(|it| it.parent().is_some() && !temporary.iter().any(|tmp| tmp == it));
    let starts = [Some(project), home.as_deref(), neighbours];
    let Some(rest) = starts
        .into_iter()
        .flatten()
        .find_map(|start| target.strip_prefix(start).ok())
    else {
        return temporary.iter().any(|it| target.starts_with(it))
            || target
                .iter()
                .any(|name| is_rebuilt_name(&name.to_string_lossy()));
    };
    REBUILT_IN_HOME.iter().any(|it| rest.starts_with(it))
        || rest
            .iter()
            .any(|name| is_rebuilt_name(&name.to_string_lossy()))
}

/// `rsync --delete` onto the root or the home folder of another machine, or onto a drive.
fn mirror(command: &Simple, project: &Path) -> Option<Breach> {
    let target = command
        .operands()
        .last()
        .filter(|_| !command.removed().is_empty())?;
    let is_whole = match target.split_once(':') {
        Some((_, folder)) => {
            let folder = folder.trim_matches(['/', '.', '~']);
            folder.is_empty() || vital_folder(&Path::new("/").join(folder), project).is_some()
        }
        None => command.resolve(target).is_some_and(|it| is_drive(&it)),
    };
    if !is_whole {
        return None;
    }
    let reason = format!("deletes from {target} all that its source lacks");
    Some(Breach::new(RuleId::RmOutside, reason))
}

fn is_drive(path: &Path) -> bool {
    let slashed = path::with_slashes(path);
    let names: Vec<&str> = slashed.split('/').skip(1).collect();
    match names[..] {
        [letter] => letter.len() == 1,
        ["mnt" | "Volumes" | "media" | "cygdrive", _] | ["media", _, _] => true,
        _ => false,
    }
}
