//! Recursive deletes and mode changes of folders that matter, and writes onto disks.

use std::path::{Path, PathBuf};

use crate::base::path;
use crate::guard::Breach;
use crate::guard::RuleId;
use crate::guard::shell::{SOME_FILE, Simple};

/// Nothing below these is a build product.
const SYSTEM: [&str; 10] = [
    "etc", "bin", "sbin", "boot", "lib", "lib32", "lib64", "sys", "proc", "System",
];
/// These matter as a whole; what lies deeper may be anybody's scratch.
const SHARED: [&str; 14] = [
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
const DISKS: [&str; 12] = [
    "sd", "hd", "vd", "xvd", "nvme", "mmcblk", "disk", "rdisk", "md", "dm-", "mapper/", "root",
];

pub fn judge(command: &Simple, project: &Path) -> Option<Breach> {
    let operands = || {
        command
            .operands()
            .filter(|word| !word.ends_with(SOME_FILE))
            .flat_map(|word| command.paths(word))
    };
    let targets = || operands().map(whole_folder);
    let vital =
        |target: PathBuf| of_machine(&target, project).or_else(|| of_project(&target, project));
    match command.program() {
        "rm" if command.has_flag("rR", "recursive") => {
            let what = targets().find_map(vital)?;
            Some(Breach::new(
                RuleId::RmRecursive,
                format!("deletes {what}. Name the particular folder that should go"),
            ))
        }
        "rsync" => {
            let what = command.removed().into_iter().find_map(vital)?;
            Some(Breach::new(
                RuleId::RmRecursive,
                format!("deletes from {what} all that its source lacks. Leave out `--delete`"),
            ))
        }
        "chmod" | "chown" | "chgrp" if command.has_flag("R", "recursive") => {
            let what = targets().find_map(|target| of_machine(&target, project))?;
            Some(Breach::new(
                RuleId::ChmodRecursive,
                format!("changes the access rights of all of {what}. Name the particular files"),
            ))
        }
        _ => overwrites_disk(command).then(|| {
            Breach::new(
                RuleId::DiskOverwrite,
                "overwrites a disk. Ask the user to do it",
            )
        }),
    }
}

/// `dir/*` is as bad as `dir`.
fn whole_folder(mut target: PathBuf) -> PathBuf {
    while target
        .file_name()
        .is_some_and(|name| ["*", "**", ".*", ".[!.]*"].iter().any(|all| name == *all))
    {
        target.pop();
    }
    target
}

fn of_machine(target: &Path, project: &Path) -> Option<&'static str> {
    let home = dirs::home_dir();
    if target.parent().is_none() {
        return Some("the root folder");
    }
    if home
        .as_ref()
        .is_some_and(|home| home.starts_with(target) && target != Path::new("/tmp"))
    {
        return Some("the home folder");
    }
    if target.starts_with(project) {
        return None;
    }
    if home.is_some_and(|home| PERSONAL.iter().any(|name| home.join(name) == target)) {
        return Some("a personal folder");
    }
    let slashed = path::with_slashes(target);
    let matters = match slashed.split('/').skip(1).collect::<Vec<_>>()[..] {
        [top, ..] if SYSTEM.contains(&top) => true,
        [top] => SHARED.contains(&top),
        ["var", "tmp" | "cache", ..] | ["var", "lib", "apt", ..] => false,
        ["home" | "Users" | "usr" | "var", _]
        | ["var", "lib", _, ..]
        | ["usr", "bin" | "sbin" | "lib" | "lib64", ..] => true,
        ["usr", "local", folder] => matches!(folder, "bin" | "lib" | "etc" | "share"),
        _ => false,
    };
    matters.then_some("a system folder")
}

fn of_project(target: &Path, project: &Path) -> Option<&'static str> {
    if project.starts_with(target) {
        return Some("the whole project");
    }
    let git = project.join(".git");
    (target == git
        || ["objects", "refs"]
            .iter()
            .any(|vital| target == git.join(vital)))
    .then_some("the repository's history")
}

fn overwrites_disk(command: &Simple) -> bool {
    let is_disk = |word: &str| {
        word.strip_prefix("/dev/")
            .is_some_and(|name| DISKS.iter().any(|kind| name.starts_with(kind)))
    };
    let names_device = command
        .operands()
        .any(|word| word.starts_with("/dev/") || word.starts_with('$'));
    let by_program = match command.program() {
        program
            if program.starts_with("mkfs")
                || matches!(program, "mke2fs" | "mkswap" | "blkdiscard") =>
        {
            names_device
        }
        "wipefs" => {
            names_device && command.has_flag("ao", "all") && !command.has_flag("n", "no-act")
        }
        "sgdisk" => command.has_flag("Zzo", "zap-all") || command.has("--clear"),
        "parted" => {
            names_device
                && ["mklabel", "mktable", "rm"]
                    .iter()
                    .any(|verb| command.has(verb))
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
    };
    by_program || command.outputs.iter().any(|file| is_disk(file))
}
