//! The items of a package that need not be installed, for `show` and `list`.

use anyhow::{Result, bail};

use super::{Composer, Copier, Listed, Models, look_up, missing};
use crate::catalog::facets::Facets;
use crate::catalog::package::Package;
use crate::model::item::Item;
use crate::render::services;
use crate::resolve::Resolved;

/// Its skills, rules, agents and commands, with the files beside them.
pub fn of(package: &Package, resolved: &Resolved, facets: &Facets) -> Result<Vec<Item>> {
    let models = &Models::of(resolved)?;
    let (reader, scope) = (&resolved.reader, resolved.root_scope());
    let copier = Copier {
        package,
        reader,
        models,
        scope: scope.clone(),
    };
    let composer = Composer {
        facets,
        reader,
        models,
        scope,
    };

    let mut items = Vec::new();
    for (kind, given) in package.listing().items() {
        items.extend(match look_up(package, kind, given, facets, reader)? {
            Listed::Composition(index) => {
                composer.build(&facets.compositions[index], Some(&package.name))?
            }
            Listed::Path(path, node) => copier.listed(kind, &path, node)?,
            Listed::Missing => bail!(missing(package, kind, given, facets)),
        });
    }
    Ok(items)
}

/// What is built although no package names it, such as the project's own compositions.
pub fn unpackaged(resolved: &Resolved, facets: &Facets) -> Result<Vec<Item>> {
    let mut items = super::items(resolved, facets, &resolved.root_scope())?;
    items.retain(|item| item.origin.package.is_none());
    Ok(items)
}

/// The MCP servers of the packages in `resolved`.
pub fn servers(resolved: &Resolved) -> Result<Vec<Item>> {
    services::servers(&resolved.packages, resolved, &resolved.root_scope())
}
