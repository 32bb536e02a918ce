//! Tells a catalog from any other folder.

use std::fs;
use std::path::Path;

use strum::IntoEnumIterator;

use super::composition::FacetKind;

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
