//! Writes files that no source stands behind: a new part of a catalog, or a repair.

use std::path::PathBuf;

use anyhow::Result;

use crate::base::disk::{Blob, Reader};
use crate::base::path::RelPath;
use crate::project::Project;
use crate::project::exclusive::Exclusive;
use crate::reconcile::apply;
use crate::reconcile::plan::{FileWrite, Plan};

#[derive(Clone, Copy, PartialEq)]
pub enum Backup {
    Make,
    Skip,
}

/// Writes the files in order, and leaves the lock and the ledger of an interrupted run alone.
/// `planned_with` is the stamping reader that they were read or looked for with. Returns the folder
/// of any backups.
pub fn write(
    project: &Project,
    files: Vec<(RelPath, Blob)>,
    backup: Backup,
    planned_with: &Reader,
    exclusive: &Exclusive,
) -> Result<Option<PathBuf>> {
    let writes = files
        .into_iter()
        .map(|(path, blob)| FileWrite::of_user_text(path, blob, backup == Backup::Make));
    carry_out(project, writes.collect(), planned_with, exclusive)
}

/// The same for writes of any kind.
pub fn carry_out(
    project: &Project,
    writes: Vec<FileWrite>,
    planned_with: &Reader,
    exclusive: &Exclusive,
) -> Result<Option<PathBuf>> {
    let plan = Plan::of_files(writes);
    let applied = apply::run(project, &plan, planned_with, exclusive)?;
    match applied.overtaken {
        Some(overtaken) => Err(overtaken.into_error().into()),
        None => Ok(applied.backups),
    }
}
