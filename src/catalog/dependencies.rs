//! From the ids in an intent to every package that they need, in order.

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail};

use super::Catalog;
use super::package::Package;
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::disk::NESTING_LIMIT;
use crate::model::ids::PackageId;
use crate::project::INTENT;

#[derive(Default)]
pub struct Loaded {
    /// Each comes after its dependencies.
    pub packages: Vec<Package>,
    pub unloaded: Vec<Unloaded>,
    /// Indexes into `packages`.
    by_name: BTreeMap<String, usize>,
}

impl Loaded {
    fn named(&self, name: &str) -> Option<&Package> {
        self.packages.get(*self.by_name.get(name)?)
    }

    fn push(&mut self, package: Package) {
        let index = self.packages.len();
        self.by_name.entry(package.name.clone()).or_insert(index);
        self.packages.push(package);
    }

    /// An id that names a source is always looked up, to find a clash with another source's package.
    fn satisfies(&self, id: &PackageId) -> bool {
        id.source.is_none() && self.by_name.contains_key(&id.name)
    }
}

/// An id that could not be loaded, or one of whose dependencies could not.
pub struct Unloaded {
    pub id: PackageId,
    pub cause: Diagnostic,
}

impl Catalog {
    /// These packages and all that they depend on, each after its dependencies.
    pub fn with_dependencies(&self, ids: &[PackageId]) -> Result<Vec<Package>> {
        let loaded = self.load_each(ids);
        match loaded.unloaded.into_iter().next() {
            Some(first) => bail!(first.cause),
            None => Ok(loaded.packages),
        }
    }

    /// Like `with_dependencies`, but carries on past each id that fails.
    pub fn load_each(&self, ids: &[PackageId]) -> Loaded {
        // A choice of source comes first, so that it also holds where the package is a dependency.
        let mut ids: Vec<&PackageId> = ids.iter().collect();
        ids.sort_by_cached_key(|id| (id.source.is_none(), id.to_string()));

        let mut loaded = Loaded::default();
        for id in ids {
            if let Err(error) = self.add_listed(id, &mut loaded) {
                loaded.unloaded.push(Unloaded {
                    id: id.clone(),
                    cause: error.into(),
                });
            }
        }
        loaded
    }

    fn add_listed(&self, id: &PackageId, loaded: &mut Loaded) -> Result<()> {
        if loaded.satisfies(id) {
            return Ok(());
        }
        let found = self.find(id, None);
        for package in found.with_context(|| format!("{INTENT} lists `{id}`"))? {
            self.add(package, &mut Vec::new(), loaded)?;
        }
        Ok(())
    }

    /// `chain` holds the names of the packages that are waiting for this one.
    fn add(&self, package: Package, chain: &mut Vec<String>, loaded: &mut Loaded) -> Result<()> {
        if let Some(earlier) = loaded.named(&package.name) {
            if earlier.source.name == package.source.name {
                return Ok(());
            }
            let message = format!(
                "`{}` and `{}` share a name and cannot both be installed",
                earlier.id(),
                package.id()
            );
            bail!(Diagnostic::new(Code::Conflict, message).help("uninstall one"));
        }
        check_installable(&package)?;

        chain.push(package.name.clone());
        for id in package.manifest.depends.iter() {
            if chain.contains(&id.to_string()) || chain.len() > NESTING_LIMIT {
                let message = format!("dependency cycle: {} -> {id}", chain.join(" -> "));
                let cycle = Diagnostic::new(Code::Invalid, message).help("remove one of these");
                bail!(in_dependency(cycle, &package, id));
            }
            if loaded.satisfies(id) {
                continue;
            }
            let found = self.find(id, Some(&package));
            for dependency in found.map_err(|error| in_dependency(error.into(), &package, id))? {
                self.add(dependency, chain, loaded)?;
            }
        }
        chain.pop();

        loaded.push(package);
        Ok(())
    }
}

fn check_installable(package: &Package) -> Result<()> {
    let Some(plugin) = &package.plugin else {
        return Ok(());
    };
    let name = &package.name;
    if let Some(obstacle) = &plugin.obstacle {
        let attempt = format!("the plugin `{name}` cannot be installed");
        bail!(obstacle.clone().during(attempt));
    }
    if plugin.remote.is_some() {
        let message = format!("the plugin `{name}` is not fetched yet");
        bail!(Diagnostic::new(Code::Missing, message).help(format!("run `orchex install {name}`")));
    }
    Ok(())
}

/// Says which line of which manifest led to a fault.
fn in_dependency(mut fault: Diagnostic, package: &Package, id: &PackageId) -> Diagnostic {
    let at = package.location(&["depends", &id.to_string()]);
    let dependency = format!("`{}` depends on `{id}`", package.name);
    if fault.at.is_some() || fault.attempt.is_some() {
        return fault.during(dependency).during(at);
    }
    fault.message = format!("{dependency}: {}", fault.message);
    fault.at(at)
}
