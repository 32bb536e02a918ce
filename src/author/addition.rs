//! What `new` and `import` add to a catalog.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use super::Files;
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::disk::{Blob, Reader};
use crate::base::path::RelPath;
use crate::ops::files::{self, Backup};
use crate::project::Project;

pub struct Addition {
    /// The catalog's folder, which may not exist yet.
    pub root: PathBuf,
    files: Files,
}

impl Addition {
    /// Fails if any of the files exists.
    pub fn new(root: &Path, files: Files) -> Result<Self> {
        for (path, _) in &files {
            refuse_existing(&root.join(&**path))?;
        }
        Ok(Self {
            root: root.into(),
            files,
        })
    }

    /// Adds the new content of a file that exists.
    pub(super) fn edit(&mut self, path: RelPath, blob: Blob) {
        self.files.push((path, blob));
    }

    pub fn paths(&self) -> Vec<RelPath> {
        self.files.iter().map(|(path, _)| path.clone()).collect()
    }

    pub fn write(self) -> Result<()> {
        fs::create_dir_all(&self.root)
            .with_context(|| format!("cannot create {}", self.root.display()))?;
        let catalog = Project::at(&self.root)?;
        files::write(
            &catalog,
            self.files,
            Backup::Skip,
            &Reader::stamping(),
            &catalog.lock()?,
        )?;
        Ok(())
    }
}

pub(super) fn refuse_existing(path: &Path) -> Result<()> {
    if path.symlink_metadata().is_ok() {
        bail!(
            Diagnostic::new(Code::Exists, format!("{} already exists", path.display()))
                .help("choose another name, or delete it first")
        );
    }
    Ok(())
}
