//! Writes files that no source stands behind: a new part of a catalog, or a repair.

use std::path::PathBuf;

use anyhow::Result;

use crate::base::disk::{Blob, Reader};
use crate::base::path::RelPath;
use crate::project::Project;
use crate::project::exclusive::Exclusive;
use crate::reconcile::apply;
use crate::reconcile::plan::Write;
use crate::reconcile::recorded::Recorded;

#[derive(Clone, Copy, PartialEq)]
pub enum Backup {
    Make,
    Skip,
}

/// Writes the files in order. Returns the folder of any backups.
pub fn write(
    project: &Project,
    files: Vec<(RelPath, Blob)>,
    backup: Backup,
    exclusive: &Exclusive,
) -> Result<Option<PathBuf>> {
    let recorded = Recorded::load(project, &Reader::default())?;
    let writes: Vec<Write> = files
        .into_iter()
        .map(|(path, blob)| Write {
            path,
            blob: Some(blob),
            backup: backup == Backup::Make,
            precious: true,
        })
        .collect();
    apply::apply(
        project,
        &writes,
        &recorded,
        &recorded.lock.clone().unwrap_or_default(),
        exclusive,
    )
}
