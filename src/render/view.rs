//! Shows a project, or one scope of it, to the clients that render for it.

use std::path::PathBuf;

use super::exclude::Excludes;
use crate::base::disk::Reader;
use crate::clients::{ClientId, ProjectView};
use crate::model::item::Scope;
use crate::model::slot::Slot;
use crate::project::Project;
use crate::project::intent::Intent;
use crate::project::lock::Lock;

/// Every path starts at the scope's folder.
pub struct View<'a> {
    pub project: &'a Project,
    pub intent: &'a Intent,
    pub lock: &'a Lock,
    pub reader: &'a Reader,
    pub excludes: &'a Excludes,
    pub scope: &'a Scope,
    pub root: Option<&'a View<'a>>,
}

impl ProjectView for View<'_> {
    fn path(&self, relative: &str) -> PathBuf {
        match self.scope.folder() {
            Some(folder) => self.project.path(folder).join(relative),
            None => self.project.path(relative),
        }
    }

    fn reader(&self) -> &Reader {
        self.reader
    }

    fn excludes(&self, slot: &Slot) -> bool {
        self.scope.place(&slot.path).is_ok_and(|path| {
            let place = slot.place.clone();
            self.excludes.covers(&Slot { path, place }, None)
        })
    }

    fn has_written(&self, slot: &Slot) -> bool {
        self.scope.place(&slot.path).is_ok_and(|path| {
            let place = slot.place.clone();
            self.lock.get(&Slot { path, place }).is_some()
        })
    }

    fn targets(&self) -> Vec<ClientId> {
        self.intent.clients()
    }

    fn install_hint(&self) -> Option<&str> {
        self.intent.install_hint.as_deref()
    }

    fn root(&self) -> Option<&dyn ProjectView> {
        Some(self.root?)
    }
}
