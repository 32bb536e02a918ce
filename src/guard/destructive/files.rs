//! Recursive deletes and mode changes of folders that matter, and writes onto disks.

use std::path::{Path, PathBuf};

use crate::base::folders;
use crate::base::path;
use crate::guard::shell::{SOME_FILE, Simple};
use crate::guard::{Breach, RuleId};

/// Nothing below these is a build product.
const SYSTEM: [&str; 10] = [
    "etc", "bin", "sbin", "boot", "lib", "lib32", "lib64", "sys", "proc", "System",
];
/// These matter as a whole; what lies deeper may be anybody's scratch.
const SHARED: [&str; 17] = [
    "Program Files",
    "Program Files (x86)",
    "ProgramData",
    "usr",
    "var",
    "opt",
    "srv",
    "home",
    "root",
    "dev",
    "mnt",
    "media",
    "run",
    "Users",
    "Library",
    "Applications",
    "Volumes",
];
/// Folders in the user's home.
const PERSONAL: [&str; 12] = [
    ".ssh",
    ".gnupg",
    ".aws",
    ".kube",
    ".config",
    ".local",
    ".claude",
    "Documents",
    "Desktop",
    "Pictures",
    "Downloads",
    "Library",
];
/// How the names of disks under `/dev/` start.
const DISKS: [&str; 12] = [
    "sd", "hd", "vd", "xvd", "nvme", "mmcblk", "disk", "rdisk", "md", "dm-", "mapper/", "root",
];

pub fn judge(command: &Simple, project: &Path) -> Option<Breach> {
    let vital_folder = |target: PathBuf| vital_folder(&target, project);
    match command.program() {
        "rm" if command.has_flag("rR", "recursive") => {
            let what = targets(command).find_map(vital_folder)?;
            let reason = format!("deletes {what}. If all of that should go, ask the user to do it");
            Some(Breach::new(RuleId::RmRecursive, reason))
        }
        "rsync" => {
            let what = command.removed().into_iter().find_map(vital_folder)?;
            let reason =
                format!("deletes from {what} all that its source lacks. Leave out `--delete`");
            Some(Breach::new(RuleId::RmRecursive, reason))
        }
        "chmod" | "chown" | "chgrp" if command.has_flag("R", "recursive") => {
            let what = targets(command).find_map(|target| machine_folder(&target, project))?;
            let reason =
                format!("changes the access rights of all of {what}. Name the particular files");
            Some(Breach::new(RuleId::ChmodRecursive, reason))
        }
        _ if overwrites_disk(command) => Some(Breach::new(
            RuleId::DiskOverwrite,
            "overwrites a disk. Ask the user to do it",
        )),
        _ => None,
    }
}

/// What to call `target`, if the machine, its user or the project cannot do without it.
pub fn vital_folder(target: &Path, project: &Path) -> Option<&'static str> {
    machine_folder(target, project).or_else(|| project_folder(target, project))
}

/// The paths that a recursive command works on.
pub fn targets(command: &Simple) -> impl Iterator<Item = PathBuf> {
    command
        .operands()
        .filter(|word| !word.ends_with(SOME_FILE))
        .flat_map(|word| command.paths(word))
        .map(whole_folder)
}

/// `dir/*` is as bad as `dir`.
pub fn whole_folder(mut target: PathBuf) -> PathBuf {
    while target
        .file_name()
        .is_some_and(|name| ["*", "**", ".*", ".[!.]*"].iter().any(|all| name == *all))
    {
        target.pop();
    }
    target
}

/// What to call `target`, if the machine or its user cannot do without it.
fn machine_folder(target: &Path, project: &Path) -> Option<&'static str> {
    if target.parent().is_none() {
        return Some("the root folder");
    }
    let home = folders::home();
    if let Some(home) = &home
        && home.starts_with(target)
        && target != Path::new("/tmp")
    {
        return Some("the home folder");
    }

    // The project may itself lie in one of the folders below.
    if target.starts_with(project) {
        None
    } else if home.is_some_and(|home| PERSONAL.iter().any(|name| home.join(name) == target)) {
        Some("a personal folder")
    } else if is_system_folder(target) {
        Some("a system folder")
    } else {
        None
    }
}

fn is_system_folder(target: &Path) -> bool {
    let slashed = path::with_slashes(target);
    let names: Vec<&str> = slashed.split('/').skip(1).collect();
    match names[..] {
        [top, ..] if SYSTEM.contains(&top) || top.eq_ignore_ascii_case("windows") => true,
        [top] => SHARED.contains(&top),
        ["var", "tmp" | "cache", ..] | ["var", "lib", "apt", ..] => false,
        ["home" | "Users" | "usr" | "var", _]
        | ["var", "lib", _, ..]
        | ["usr", "bin" | "sbin" | "lib" | "lib64", ..] => true,
        ["usr", "local", folder] => matches!(folder, "bin" | "lib" | "etc" | "share"),
        _ => false,
    }
}

/// What to call `target`, if the project cannot do without it.
fn project_folder(target: &Path, project: &Path) -> Option<&'static str> {
    let git = project.join(".git");
    if project.starts_with(target) {
        Some("the whole project")
    } else if target == git || target == git.join("objects") || target == git.join("refs") {
        Some("the repository's history")
    } else {
        None
    }
}

fn is_disk(word: &str) -> bool {
    word.strip_prefix("/dev/")
        .is_some_and(|name| DISKS.iter().any(|kind| name.starts_with(kind)))
}

fn overwrites_disk(command: &Simple) -> bool {
    if command.outputs.iter().any(|file| is_disk(file)) {
        return true;
    }

    // A variable may hold the name of a device.
    let names_device = command
        .operands()
        .any(|word| word.starts_with("/dev/") || word.starts_with('$'));
    match command.program() {
        program if program.starts_with("mkfs") => names_device,
        "mke2fs" | "mkswap" | "blkdiscard" => names_device,
        "wipefs" => {
            names_device && command.has_flag("ao", "all") && !command.has_flag("n", "no-act")
        }
        "sgdisk" => command.has_flag("Zzo", "zap-all") || command.has("--clear"),
        "parted" => {
            names_device && (command.has("mklabel") || command.has("mktable") || command.has("rm"))
        }
        "cryptsetup" => command.has("luksFormat"),
        "diskutil" => command
            .operands()
            .next()
            .is_some_and(|verb| verb.starts_with("erase") || verb == "zeroDisk"),
        "dd" => command
            .operands()
            .filter_map(|word| word.strip_prefix("of="))
            .any(is_disk),
        "shred" | "tee" => command.operands().any(is_disk),
        "cp" => command.operands().last().is_some_and(is_disk),
        _ => false,
    }
}
