//! The one place that changes a project.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use walkdir::WalkDir;

use super::plan::Write;
use super::recorded::{self, Recorded};
use super::stat_cache;
use crate::base::disk::{self, SCRATCH_NAME, if_present};
use crate::base::path;
use crate::project::exclusive::Exclusive;
use crate::project::lock::Lock;
use crate::project::{INTENT, Project, STATE};

/// Carries out `writes` in order, with `coming` noted in the ledger meanwhile. Returns the folder of any backups.
pub fn apply(
    project: &Project,
    writes: &[Write],
    recorded: &Recorded,
    coming: &Lock,
    _: &Exclusive,
) -> Result<Option<PathBuf>> {
    let ledger = recorded::ledger_path(project);
    for write in writes {
        disk::writable(&project.path(&write.path))?;
    }
    sweep(project, recorded);
    let backups = back_up(project, writes)?;
    if !writes.is_empty() {
        let locks: Vec<&Lock> = recorded
            .ledger
            .iter()
            .filter(|lock| *lock != coming)
            .chain([coming])
            .collect();
        disk::write(&ledger, &serde_json::to_string(&locks)?.into(), true)?;
    }
    for (step, write) in writes.iter().enumerate() {
        crash_if_asked(step);
        let path = project.path(&write.path);
        let done = match &write.blob {
            Some(blob) => disk::write(&path, blob, write.precious),
            None => delete(&path::resolve(&path)).map(|()| prune(project, &path)),
        };
        done.map_err(|error| {
            anyhow!("{error:#}; every file is whole, so remove the cause and run the command again")
        })?;
    }
    crash_if_asked(writes.len());
    delete(&ledger)?;
    prune(project, &ledger);
    Ok(backups)
}

/// For the tests, which stop a run between any two steps. Release builds do not have it.
fn crash_if_asked(step: usize) {
    if cfg!(debug_assertions)
        && std::env::var("ORCHEX_CRASH_AT_STEP").is_ok_and(|asked| asked.parse() == Ok(step))
    {
        std::process::exit(137);
    }
}

fn delete(path: &Path) -> Result<()> {
    if_present(fs::remove_file(path))
        .map(drop)
        .with_context(|| format!("cannot delete {}", path.display()))
}

/// Removes the folders above a deleted file for as long as they are empty.
fn prune(project: &Project, deleted: &Path) {
    let above = deleted
        .ancestors()
        .skip(1)
        .take_while(|folder| *folder != project.root && folder.starts_with(&project.root));
    above
        .map_while(|folder| if_present(fs::remove_dir(folder)).ok())
        .for_each(drop);
}

/// Removes the half-written file, and the empty folders, that an interrupted run may have left.
fn sweep(project: &Project, recorded: &Recorded) {
    if !recorded.ledger.is_empty() {
        for path in recorded
            .slots()
            .iter()
            .map(|slot| &*slot.path)
            .chain([INTENT])
            .map(|path| project.path(path))
        {
            _ = fs::remove_file(path::resolve(&path).with_file_name(SCRATCH_NAME));
            prune(project, &path);
        }
    }
}

fn back_up(project: &Project, writes: &[Write]) -> Result<Option<PathBuf>> {
    let files: Vec<&Write> = writes
        .iter()
        .filter(|write| write.backup && project.path(&write.path).is_file())
        .collect();
    if files.is_empty() {
        return Ok(None);
    }
    let folder = project.state("backups").join(
        jiff::Timestamp::now()
            .strftime("%Y%m%d-%H%M%S%.6f")
            .to_string(),
    );
    // They outlast the block in `.gitignore`, and `doctor --fix` makes them where there never was one.
    disk::write(
        &folder.with_file_name(".gitignore"),
        &String::from("*\n").into(),
        false,
    )?;
    for write in files {
        let blob = disk::Reader::default().blob(&project.path(&write.path), disk::FILE_LIMIT)?;
        blob.iter()
            .try_for_each(|blob| disk::write(&folder.join(&*write.path), blob, true))?;
    }
    Ok(Some(folder))
}

/// The last of `uninstall --all`: caches, sessions and logs. Backups hold the user's text, and stay.
pub fn remove_state(project: &Project, _: &Exclusive) {
    let clear = |folder: &str, is_ours: fn(&str) -> bool| {
        let folder = project.path(folder);
        let entries = fs::read_dir(&folder).into_iter().flatten().flatten();
        let ours = entries.filter(|entry| entry.file_name().to_str().is_some_and(is_ours));
        let below = ours.flat_map(|entry| {
            WalkDir::new(entry.path())
                .follow_root_links(false)
                .contents_first(true)
        });
        for entry in below
            .flatten()
            .filter(|entry| !path::is_local(&entry.file_name().to_string_lossy()))
        {
            _ = if entry.file_type().is_dir() {
                fs::remove_dir(entry.path())
            } else {
                fs::remove_file(entry.path())
            };
        }
        prune(project, &folder.join(SCRATCH_NAME));
    };
    // By name, since other tools use these folders too, and either may be a link to anywhere.
    clear(STATE, |name| {
        [stat_cache::FILE, recorded::LEDGER, "sessions", SCRATCH_NAME].contains(&name)
    });
    clear(".claude/logs", |name| {
        name.strip_suffix(".jsonl")
            .is_some_and(|stem| stem.starts_with("events-"))
    });
}
