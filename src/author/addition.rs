//! What `new` and `import` add to a catalog.
//!
//! A catalog has no ledger. The file that completes an addition is written last, so a rerun is
//! known by that file still being due.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, bail};

use super::Files;
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::disk::{Blob, FILE_LIMIT, Reader};
use crate::base::path::{self, RelPath};
use crate::ops::files::{self, Backup};
use crate::project::Project;

pub struct Addition {
    /// New files. The first defines the thing, and names any others.
    pub(super) files: Files,
    /// The new content of files that may exist, such as a manifest that is to list the thing.
    pub(super) edits: Files,
}

impl Addition {
    pub fn of(files: Files) -> Self {
        Self {
            files,
            edits: Files::new(),
        }
    }

    fn paths(&self) -> Vec<RelPath> {
        let all = self.files.iter().chain(&self.edits);
        all.map(|(path, _)| path.clone()).collect()
    }

    /// The files still to write, each before the one that names it. Fails if the addition is
    /// complete already, or if a file in its way has other content.
    fn into_due(self, root: &Path, reader: &Reader) -> Result<Files> {
        let mut due = Files::new();
        for (index, (path, blob)) in self.files.into_iter().enumerate() {
            let file = root.join(&*path);
            let completes = index == 0 && self.edits.is_empty();
            if completes || !holds(&file, &blob, reader)? {
                refuse_existing(&file, reader)?;
                due.push((path, blob));
            }
        }
        due.reverse();
        due.extend(self.edits);
        Ok(due)
    }
}

/// Drafts an addition under the lock of the catalog at `root`, which is made if need be, and writes
/// it. `draft` reads any file that it edits with the reader that it is given. Returns the paths.
pub fn make(
    root: &Path,
    dry_run: bool,
    draft: impl FnOnce(&Reader) -> Result<Addition>,
) -> Result<Vec<RelPath>> {
    let reader = Reader::stamping();
    if dry_run {
        let addition = draft(&reader)?;
        let paths = addition.paths();
        addition.into_due(&path::resolve(root), &reader)?;
        return Ok(paths);
    }

    fs::create_dir_all(root).with_context(|| format!("cannot create {}", root.display()))?;
    let catalog = Project::at(root)?;
    let exclusive = catalog.lock()?;
    let addition = draft(&reader)?;
    let paths = addition.paths();
    let due = addition.into_due(&catalog.root, &reader)?;
    files::write(&catalog, due, Backup::Skip, &reader, &exclusive)?;
    Ok(paths)
}

fn holds(file: &Path, blob: &Blob, reader: &Reader) -> Result<bool> {
    if !file.is_file() {
        return Ok(false);
    }
    let found = reader.blob(file, FILE_LIMIT)?;
    Ok(found.is_some_and(|found| found.bytes == blob.bytes))
}

/// The reader notes that the file is absent, so that one which appears later is not overwritten.
pub(super) fn refuse_existing(path: &Path, reader: &Reader) -> Result<()> {
    if reader.stat(path)?.is_some() || path.is_symlink() {
        bail!(
            Diagnostic::new(Code::Exists, format!("{} already exists", path.display()))
                .help("choose another name, or delete it first")
        );
    }
    Ok(())
}
