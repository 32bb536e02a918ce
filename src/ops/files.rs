//! Writes files that no source stands behind: a new part of a catalog, or a repair.

use std::path::PathBuf;

use anyhow::Result;

use crate::base::disk::Blob;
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
/// Returns the folder of any backups.
pub fn write(
    project: &Project,
    files: Vec<(RelPath, Blob)>,
    backup: Backup,
    exclusive: &Exclusive,
) -> Result<Option<PathBuf>> {
    let writes = files
        .into_iter()
        .map(|(path, blob)| FileWrite::of_user_text(path, blob, backup == Backup::Make));
    apply::run(project, &Plan::of_files(writes.collect()), exclusive)
}
