//! Which of the installed packages the root has, and which each scope has.

use std::collections::BTreeSet;

use super::Resolved;
use crate::base::path::RelPath;
use crate::catalog::package::Package;
use crate::model::ids::PackageId;

impl Resolved {
    /// What the root, or the scope in `folder`, lists or depends on, each after its dependencies.
    pub fn packages_in(&self, folder: Option<&RelPath>) -> Vec<&Package> {
        if folder.is_none() && self.intent.scopes.is_empty() {
            return self.packages.iter().collect();
        }
        let listed = self.intent.listed_in(folder).iter();
        let mut waiting: Vec<&Package> = listed.flat_map(|id| self.meant(id, None)).collect();
        let mut names = BTreeSet::new();
        while let Some(package) = waiting.pop() {
            if names.insert(&package.name) {
                let depends = package.manifest.depends.iter();
                waiting.extend(depends.flat_map(|id| self.meant(id, Some(package))));
            }
        }
        let all = self.packages.iter();
        all.filter(|package| names.contains(&package.name))
            .collect()
    }

    /// An id may be an alias, or a former name, and then only the catalog knows what it means.
    fn meant(&self, id: &PackageId, user: Option<&Package>) -> Vec<&Package> {
        if let Some(package) = self.package(&id.name) {
            return vec![package];
        }
        let found = self.catalog.find(id, user).unwrap_or_default();
        let names = found.iter().map(|package| &package.name);
        names.filter_map(|name| self.package(name)).collect()
    }
}
