//! The commands for those who shape a harness: its catalogs, facets, guards, config and scripts.

pub mod addition;
pub mod config;
pub mod extract;
pub mod facets;
pub mod guards;
pub mod import;
pub mod new;
mod scaffold;
pub mod scripts;
pub mod validate;
pub mod why;

use std::fs;
use std::path::Path;

use anyhow::Result;
use strum::IntoEnumIterator;

use crate::base::disk::Blob;
use crate::base::path::{self, RelPath};
use crate::catalog::composition::FacetKind;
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

/// Other projects have `packages/`, `facets/` or `presets.json` too, so each must look like ours.
pub fn is_catalog(folder: &Path) -> bool {
    !folder.ends_with(".claude")
        && (has_facets(folder) || has_presets(folder) || has_packages(folder))
}

fn has_facets(folder: &Path) -> bool {
    // A folder named `scripts` is too common to be a sign.
    FacetKind::iter()
        .filter(|kind| *kind != FacetKind::Script)
        .map(FacetKind::folder)
        .chain(["compositions"])
        .any(|kind| folder.join("facets").join(kind).is_dir())
}

fn has_presets(folder: &Path) -> bool {
    fs::read_to_string(folder.join("presets.json")).is_ok_and(|text| text.contains("\"packages\""))
}

fn has_packages(folder: &Path) -> bool {
    let Ok(entries) = fs::read_dir(folder.join("packages")) else {
        return false;
    };
    entries.flatten().any(|entry| {
        let package = entry.path();
        package.join("manifest.json").is_file() && !package.join("package.json").exists()
    })
}
