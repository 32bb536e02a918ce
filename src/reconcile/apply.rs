//! The one place that changes a project.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use walkdir::WalkDir;

use super::plan::{FileWrite, Plan, Recovery};
use super::{recorded, stat_cache};
use crate::base::diagnostic::Diagnostic;
use crate::base::disk::{self, FILE_LIMIT, Reader, SCRATCH_NAME, if_present};
use crate::base::path;
use crate::project::exclusive::Exclusive;
use crate::project::lock::Lock;
use crate::project::{Project, STATE};

pub const LOGS: &str = ".claude/logs";

/// Carries out the plan's writes in order. Returns the folder of any backups.
pub fn run(project: &Project, plan: &Plan, _: &Exclusive) -> Result<Option<PathBuf>> {
    let ledger = recorded::ledger_path(project);
    for write in &plan.writes {
        disk::writable(&project.path(&write.path))?;
    }
    if let Some(recovery) = &plan.recovery {
        sweep(project, recovery);
    }
    let backups = back_up(project, &plan.writes)?;
    if let Some(recovery) = &plan.recovery
        && !plan.writes.is_empty()
    {
        write_ledger(&ledger, recovery, &plan.lock)?;
    }

    for (step, write) in plan.writes.iter().enumerate() {
        crash_if_asked(step);
        carry_out(project, write).map_err(advise_rerun)?;
    }
    crash_if_asked(plan.writes.len());

    if plan.recovery.is_some() {
        delete(&ledger)?;
        prune(project, &ledger);
    }
    if plan.removes_state {
        remove_state(project);
    }
    Ok(backups)
}

fn write_ledger(path: &Path, recovery: &Recovery, coming: &Lock) -> Result<()> {
    let earlier = recovery.locks.iter().filter(|lock| *lock != coming);
    let locks: Vec<&Lock> = earlier.chain([coming]).collect();
    disk::write(path, &serde_json::to_string(&locks)?.into(), true)
}

fn carry_out(project: &Project, write: &FileWrite) -> Result<()> {
    let path = project.path(&write.path);
    if let Some(blob) = &write.blob {
        return disk::write(&path, blob, write.holds_user_text);
    }
    delete(&path::resolve(&path))?;
    prune(project, &path);
    Ok(())
}

fn advise_rerun(error: anyhow::Error) -> Diagnostic {
    const ADVICE: &str = "every file is whole, so remove the cause and run the command again";
    let mut fault = Diagnostic::from(error);
    match fault.help.take() {
        Some(help) => fault.help(format!("{help}; {ADVICE}")),
        None => fault.help(ADVICE),
    }
}

/// Lets the tests stop a run between any two steps. Release builds do not have this.
fn crash_if_asked(step: usize) {
    if cfg!(debug_assertions)
        && std::env::var("ORCHEX_CRASH_AT_STEP").is_ok_and(|asked| asked.parse() == Ok(step))
    {
        std::process::exit(137);
    }
}

fn delete(path: &Path) -> Result<()> {
    if_present(fs::remove_file(path))
        .with_context(|| format!("cannot delete {}", path.display()))?;
    Ok(())
}

/// Removes the folders above a deleted file for as long as they are empty.
fn prune(project: &Project, deleted: &Path) {
    for folder in deleted.ancestors().skip(1) {
        let is_inside = folder != project.root && folder.starts_with(&project.root);
        if !is_inside || if_present(fs::remove_dir(folder)).is_err() {
            break;
        }
    }
}

/// Removes the half-written file, and the empty folders, that an interrupted run may have left.
fn sweep(project: &Project, recovery: &Recovery) {
    for name in &recovery.paths {
        let path = project.path(name);
        _ = fs::remove_file(path::resolve(&path).with_file_name(SCRATCH_NAME));
        prune(project, &path);
    }
}

fn back_up(project: &Project, writes: &[FileWrite]) -> Result<Option<PathBuf>> {
    let files: Vec<&FileWrite> = writes
        .iter()
        .filter(|write| write.backup && project.path(&write.path).is_file())
        .collect();
    if files.is_empty() {
        return Ok(None);
    }

    // Backups outlast our block in the project's `.gitignore`, and `doctor --fix` makes them where
    // there never was one, so they ignore themselves.
    let backups = project.state("backups");
    let ignore_all = String::from("*\n").into();
    disk::write(&backups.join(".gitignore"), &ignore_all, false)?;

    let now = jiff::Timestamp::now().strftime("%Y%m%d-%H%M%S%.6f");
    let folder = backups.join(now.to_string());
    for write in files {
        if let Some(blob) = Reader::default().blob(&project.path(&write.path), FILE_LIMIT)? {
            disk::write(&folder.join(&*write.path), &blob, true)?;
        }
    }
    Ok(Some(folder))
}

/// Removes caches, sessions and logs. Backups hold the user's text, and stay.
fn remove_state(project: &Project) {
    remove_named(project, STATE, |name| {
        [stat_cache::FILE, recorded::LEDGER, "sessions", SCRATCH_NAME].contains(&name)
    });
    remove_named(project, LOGS, |name| {
        let stem = name.strip_suffix(".jsonl");
        stem.is_some_and(|stem| stem.starts_with("events-"))
    });
}

/// Goes by name, since other tools use these folders too, and each may be a link to anywhere.
fn remove_named(project: &Project, folder: &str, is_ours: fn(&str) -> bool) {
    let folder = project.path(folder);
    if let Ok(entries) = fs::read_dir(&folder) {
        for entry in entries.flatten() {
            if entry.file_name().to_str().is_some_and(is_ours) {
                remove_tree(&entry.path());
            }
        }
    }
    prune(project, &folder.join(SCRATCH_NAME));
}

/// Follows no link, and spares `*.local.*` files.
fn remove_tree(top: &Path) {
    let walk = WalkDir::new(top)
        .follow_root_links(false)
        .contents_first(true);
    for entry in walk.into_iter().flatten() {
        if path::is_local(&entry.file_name().to_string_lossy()) {
            continue;
        }
        if entry.file_type().is_dir() {
            _ = fs::remove_dir(entry.path());
        } else {
            _ = fs::remove_file(entry.path());
        }
    }
}
