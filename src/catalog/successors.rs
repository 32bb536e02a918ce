//! Finds a package by a name that it lists under `replaces`.

use std::collections::BTreeMap;

use anyhow::{Result, bail};

use super::Catalog;
use super::package::Package;
use crate::base::diagnostic::{Code, Diagnostic};
use crate::model::ids::PackageId;

impl Catalog {
    /// The packages that had this name, among those of the sources that the id allows.
    ///
    /// It reads every manifest, so it is only for a name that is not on offer.
    pub(super) fn successors(&self, id: &PackageId) -> Vec<Package> {
        let mut found = Vec::new();
        for source in self.sources_for(id) {
            // A broken package is reported where it is asked for.
            for name in self.names_in(source).unwrap_or_default() {
                let package = self.load(source, &name).unwrap_or_default();
                found.extend(package.filter(|it| it.manifest.replaces.contains(&id.name)));
            }
        }
        found
    }
}

/// Fails if two of these packages replace one name.
pub(super) fn refuse_rivals(packages: &[Package]) -> Result<()> {
    let mut first_to_replace: BTreeMap<&String, usize> = BTreeMap::new();
    for (index, package) in packages.iter().enumerate() {
        for old in package.manifest.replaces.iter() {
            let first = *first_to_replace.entry(old).or_insert(index);
            if first != index {
                let [one, other] = [&packages[first], package]
                    .map(|it| format!("`{}` ({})", it.id(), it.location(&["replaces", old])));
                let message = format!("{one} and {other} both replace `{old}`");
                let help = "keep the name under one `replaces`, or list the package that you mean";
                bail!(Diagnostic::new(Code::Conflict, message).help(help));
            }
        }
    }
    Ok(())
}
