//! Making catalogs: scaffolding, importing a hand-made harness, and validation. None of it writes.

pub mod extract;
mod hook_files;
pub mod import;
pub mod scaffold;
pub mod validate;

use std::path::Path;

use crate::base::disk::Blob;
use crate::base::path::RelPath;

/// New files, relative to a catalog's root.
pub type Files = Vec<(RelPath, Blob)>;

/// Other projects have a `packages/`, a `facets/` or a `presets.json` too, so each must look like ours.
pub fn is_catalog(folder: &Path) -> bool {
    let mut packages = std::fs::read_dir(folder.join("packages"))
        .into_iter()
        .flatten()
        .flatten();
    let is_ours = |package: std::fs::DirEntry| {
        package.path().join("manifest.json").is_file()
            && !package.path().join("package.json").exists()
    };
    let has_facets = [
        "compositions",
        "policies",
        "instructions",
        "personas",
        "output-contracts",
        "knowledge",
    ]
    .iter()
    .any(|kind| folder.join("facets").join(kind).is_dir());
    let has_presets = std::fs::read_to_string(folder.join("presets.json"))
        .is_ok_and(|text| text.contains("\"packages\""));
    !folder.ends_with(".claude") && (has_facets || has_presets || packages.any(is_ours))
}
