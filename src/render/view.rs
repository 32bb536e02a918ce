//! Shows a project, or one scope of it, to the clients that render for it.

use std::path::PathBuf;

use anyhow::Result;

use super::exclude::Excludes;
use crate::base::disk::Reader;
use crate::clients::{ClientId, ProjectView};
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

    fn has_written(&self, slot: &Slot) -> Result<bool> {
        let slot = Slot {
            path: self.scope.place(&slot.path)?,
            place: slot.place.clone(),
        };
        let lock = Lock::load(&self.resolved.project, self.reader())?;
        Ok(lock.is_some_and(|lock| lock.get(&slot).is_some()))
    }

    fn targets(&self) -> Vec<ClientId> {
        self.resolved.intent.clients()
    }

    fn install_hint(&self) -> Option<&str> {
        self.resolved.intent.install_hint.as_deref()
    }

    fn root(&self) -> Option<&dyn ProjectView> {
        Some(self.root?)
    }
}
