//! The one place that changes a project.
//!
//! The project's lock keeps other runs of orchex out, but not an editor or an agent. So just before
//! each rename or delete, the file is held against the stamp that it had when the plan read it.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::plan::{FileWrite, Plan, Recovery};
use super::{recorded, state, steps};
use crate::base::diagnostic::{Code, Diagnostic, Location};
use crate::base::disk::{self, Reader, Staged, if_present};
use crate::base::path::{self, RelPath};
use crate::clients;
use crate::project::Project;
use crate::project::exclusive::Exclusive;
use crate::project::lock::Lock;

pub struct Applied {
    /// The folder of any backups.
    pub backups: Option<PathBuf>,
    /// The write before which the run stopped, because its file is no longer what the plan saw.
    pub overtaken: Option<Overtaken>,
}

pub struct Overtaken {
    pub step: usize,
    path: RelPath,
}

impl Overtaken {
    /// For a command that does not plan again by itself.
    pub fn into_error(self) -> Diagnostic {
        Diagnostic::new(
            Code::Conflict,
            "it changed while orchex was writing, and was left as it is",
        )
        .at(Location::file(self.path))
        .help("run the command again")
    }
}

/// Carries out the plan's writes in order. `planned_with` is the stamping reader behind the plan.
pub fn run(
    project: &Project,
    plan: &Plan,
    planned_with: &Reader,
    _: &Exclusive,
) -> Result<Applied> {
    for write in &plan.writes {
        disk::writable(&project.path(&write.path))?;
    }
    sweep(project, plan);
    let backups = back_up(project, &plan.writes)?;

    for (step, write) in plan.writes.iter().enumerate() {
        if let Some(recovery) = &plan.recovery {
            keep_ledger(project, plan, recovery, step)?;
        }
        if !carry_out(project, &plan.writes, step, planned_with).map_err(advise_rerun)? {
            let path = write.path.clone();
            return Ok(Applied {
                backups,
                overtaken: Some(Overtaken { step, path }),
            });
        }
    }

    // A run that wrote nothing, and follows no interrupted one, has no ledger and deletes nothing.
    if let Some(recovery) = &plan.recovery
        && !(plan.writes.is_empty() && recovery.locks.is_empty())
    {
        steps::reached(plan.writes.len());
        // The ledger goes last, since by then nothing else shows that orchex has been here.
        if plan.removes_state {
            state::remove(project);
        }
        delete(project, &recorded::ledger_path(project), None)?;
    }
    Ok(Applied {
        backups,
        overtaken: None,
    })
}

/// Notes the coming lock before the first write that it describes.
///
/// That is not before the drafts. After `facet extract`, the coming lock has the hash of the
/// hand-edited file. If a crash then kept the facet from being written, the rerun would take the
/// edit for its own output and replace it. Until then the ledger only says that a run has begun.
fn keep_ledger(project: &Project, plan: &Plan, recovery: &Recovery, step: usize) -> Result<()> {
    let empty = Lock::default();
    let coming = if step == plan.drafts {
        &plan.lock
    } else if step == 0 {
        &empty
    } else {
        return Ok(());
    };
    let earlier = recovery.locks.iter().filter(|lock| *lock != coming);
    let locks: Vec<&Lock> = earlier.chain([coming]).collect();
    disk::write(
        &recorded::ledger_path(project),
        &serde_json::to_string(&locks)?.into(),
        true,
    )
}

/// Returns whether the file was still what the plan saw. If not, nothing is done to it.
fn carry_out(
    project: &Project,
    writes: &[FileWrite],
    step: usize,
    planned_with: &Reader,
) -> Result<bool> {
    let write = &writes[step];
    let path = project.path(&write.path);
    let staged = write
        .data
        .as_ref()
        .map(|data| Staged::new(&path, data, write.holds_user_text))
        .transpose()?;
    steps::reached(step);
    if planned_with.has_changed(&path) {
        return Ok(false);
    }
    if let Some(staged) = staged {
        staged.commit()?;
    } else {
        let next = writes.get(step + 1).map(|next| project.path(&next.path));
        delete(project, &path, next.as_deref().and_then(Path::parent))?;
    }
    Ok(true)
}

fn advise_rerun(error: anyhow::Error) -> Diagnostic {
    const ADVICE: &str = "every file is whole, so remove the cause and run the command again";
    let mut fault = Diagnostic::from(error);
    match fault.help.take() {
        Some(help) => fault.help(format!("{help}; {ADVICE}")),
        None => fault.help(ADVICE),
    }
}

/// Deletes the file that `path` leads to, and the folders that this leaves empty.
///
/// Those around `next`, where the next write goes, are left to that write. To try a large folder
/// after each of its files would take quadratic time.
fn delete(project: &Project, path: &Path, next: Option<&Path>) -> Result<()> {
    if_present(fs::remove_file(path::resolve(path)))
        .with_context(|| format!("cannot delete {}", path.display()))?;
    let is_done_with = |folder: &&Path| next.is_none_or(|next| !next.starts_with(folder));
    prune(project, path.ancestors().skip(1).take_while(is_done_with));
    Ok(())
}

/// Removes a client's folders, the innermost first, for as long as they are empty. The folder of a
/// scope is the user's, and stays.
pub(super) fn prune<'a>(project: &Project, folders: impl Iterator<Item = &'a Path>) {
    for folder in folders {
        let inside = RelPath::below(&project.root, folder);
        let is_ours = inside.is_ok_and(|path| clients::reserved_part(&path).is_some());
        if !is_ours || if_present(fs::remove_dir(folder)).is_err() {
            break;
        }
    }
}

/// Removes the half-written files, and the empty folders, that an interrupted run may have left.
fn sweep(project: &Project, plan: &Plan) {
    let mut files: BTreeSet<&RelPath> = BTreeSet::new();
    if let Some(recovery) = &plan.recovery {
        files.extend(&recovery.paths);
    }
    // No ledger names the folders of the user's own files.
    let own_files = plan.writes.iter().filter(|write| write.holds_user_text);
    let folders: BTreeSet<PathBuf> = files
        .iter()
        .copied()
        .chain(own_files.map(|write| &write.path))
        .filter_map(|file| Some(path::resolve(&project.path(file)).parent()?.into()))
        .collect();

    for entry in folders.iter().flat_map(fs::read_dir).flatten().flatten() {
        if disk::is_scratch(&entry.file_name()) {
            _ = fs::remove_file(entry.path());
        }
    }
    for file in files {
        prune(project, project.path(file).ancestors().skip(1));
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

    // A file may be private only through the folder that it lies in, so this folder is too.
    let now = jiff::Timestamp::now().strftime("%Y%m%d-%H%M%S%.6f");
    let folder = backups.join(now.to_string());
    disk::private_folder(&folder).with_context(|| format!("cannot create {}", folder.display()))?;
    for write in files {
        let original = project.path(&write.path);
        if let Some(data) = Reader::default().data(&original)? {
            let copy = folder.join(&*write.path);
            Staged::with_access_of(&original, &copy, &data, true)?.commit()?;
        }
    }
    Ok(Some(folder))
}
