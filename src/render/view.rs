//! Shows a project, or one scope of it, to the clients that render for it.

use std::path::PathBuf;

use anyhow::Result;

use super::exclude::Excludes;
use crate::base::disk::Reader;
use crate::base::path::RelPath;
use crate::clients::ProjectView;
use crate::model::item::Scope;
use crate::model::slot::Slot;
use crate::project::lock::Lock;
use crate::resolve::Resolved;

/// Every path starts at the scope's folder.
pub struct View<'a> {
    pub resolved: &'a Resolved,
    pub excludes: &'a Excludes,
    pub scope: &'a Scope,
    pub root: Option<&'a View<'a>>,
}

impl ProjectView for View<'_> {
    fn path(&self, relative: &str) -> PathBuf {
        let project = &self.resolved.project;
        match self.scope.folder() {
            Some(folder) => project.path(folder).join(relative),
            None => project.path(relative),
        }
    }

    fn reader(&self) -> &Reader {
        &self.resolved.reader
    }

    fn excludes(&self, slot: &Slot) -> bool {
        self.scope.place(&slot.path).is_ok_and(|path| {
            let place = slot.place.clone();
            self.excludes.covers(&Slot { path, place }, None)
        })
    }

    fn has_written(&self, path: &RelPath) -> Result<bool> {
        let path = self.scope.place(path)?;
        let lock = Lock::load(&self.resolved.project, self.reader())?;
        Ok(lock.is_some_and(|lock| lock.files.contains_key(&path)))
    }

    fn root(&self) -> Option<&dyn ProjectView> {
        Some(self.root?)
    }
}
