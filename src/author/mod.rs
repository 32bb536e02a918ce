//! The commands for those who shape a harness: its catalogs, facets, guards, config and scripts.

pub mod addition;
pub mod config;
pub mod export;
pub mod extract;
pub mod facets;
pub mod folders;
pub mod guards;
pub mod import;
pub mod new;
mod scaffold;
pub mod scripts;
mod undeclared;
pub mod validate;
pub mod why;

use std::path::Path;

use anyhow::Result;

use crate::base::disk::Blob;
use crate::base::path::{self, RelPath};
use crate::catalog::is_catalog;
use crate::project::Project;

/// Files to be written, each with its path below a catalog's root or a folder of facets.
pub type Files = Vec<(RelPath, Blob)>;

/// The nearest catalog that holds `start`, looking no higher than the project's root.
pub fn catalog_around(start: &Path, project: &Project) -> Result<Option<Project>> {
    path::resolve(start)
        .ancestors()
        .take_while(|folder| folder.starts_with(&project.root))
        .find(|folder| is_catalog(folder))
        .map(Project::at)
        .transpose()
}
