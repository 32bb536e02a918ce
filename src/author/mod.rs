//! Making catalogs: scaffolding, importing a hand-made harness, and validation. None of it writes.

pub mod import;
pub mod scaffold;
pub mod validate;

use std::path::Path;

use crate::base::disk::Blob;
use crate::base::path::RelPath;

/// New files, relative to a catalog's root.
pub type Files = Vec<(RelPath, Blob)>;

/// A monorepo has a `packages/` too, so it takes a manifest or compositions.
pub fn is_catalog(folder: &Path) -> bool {
    let mut packages = std::fs::read_dir(folder.join("packages")).into_iter().flatten().flatten();
    let is_ours = |package: std::fs::DirEntry| {
        package.path().join("manifest.json").is_file() && !package.path().join("package.json").exists()
    };
    !folder.ends_with(".claude")
        && (folder.join("facets").is_dir() || folder.join("presets.json").is_file() || packages.any(is_ours))
}
