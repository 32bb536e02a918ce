//! Shows a project to the clients that render for it.

use std::path::PathBuf;

use anyhow::Result;

use super::exclude::Excludes;
use crate::base::disk::Reader;
use crate::base::path::RelPath;
use crate::clients::ProjectView;
use crate::model::slot::Slot;
use crate::project::lock::Lock;
use crate::resolve::Resolved;

pub struct View<'a> {
    pub resolved: &'a Resolved,
    pub excludes: &'a Excludes,
}

impl ProjectView for View<'_> {
    fn path(&self, relative: &str) -> PathBuf {
        self.resolved.project.path(relative)
    }

    fn reader(&self) -> &Reader {
        &self.resolved.reader
    }

    fn excludes(&self, slot: &Slot) -> bool {
        self.excludes.covers(slot, None)
    }

    fn has_written(&self, path: &RelPath) -> Result<bool> {
        let lock = Lock::load(&self.resolved.project, self.reader())?;
        Ok(lock.is_some_and(|lock| lock.files.contains_key(path)))
    }
}
