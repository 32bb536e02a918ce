//! The items that are files: what packages list, and the compositions that no package names.

pub mod preview;

use std::collections::BTreeSet;

use anyhow::{Result, bail};

use super::builtin::Models;
use super::compose::Composer;
use super::copy::Copier;
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::disk::Reader;
use crate::base::path::RelPath;
use crate::base::{parallel, spelling};
use crate::catalog::composition::Composition;
use crate::catalog::facets::{Facets, PROJECT};
use crate::catalog::package::Package;
use crate::model::item::{Item, Kind, Scope};
use crate::project::lock::Lock;
use crate::resolve::Resolved;
use crate::source::tree::Node;

/// What an entry of a manifest's `skills`, `rules`, `agents` or `commands` stands for.
enum Listed {
    /// By its index in `Facets`.
    Composition(usize),
    Path(RelPath, Node),
    Missing,
}

/// What an entry of a manifest gives.
enum Given {
    Copies(Vec<Item>),
    /// By its index in `Facets`. Only the first package that names it gets it.
    Composition(usize),
}

/// Package by package, which is the order in which a client that takes all rules as one text gets
/// them.
pub fn items(resolved: &Resolved, facets: &Facets, scope: &Scope) -> Result<Vec<Item>> {
    let models = Models::of(resolved)?;
    let composer = Composer {
        facets,
        reader: &resolved.reader,
        models: &models,
        scope: scope.clone(),
    };
    let mut items = Vec::new();
    let mut claimed = BTreeSet::new();

    let packages = resolved.packages_in(scope.folder());
    for &package in &packages {
        let copier = Copier {
            package,
            reader: &resolved.reader,
            models: &models,
            scope: scope.clone(),
        };
        let entries: Vec<(Kind, &str)> = package.listing().items().collect();
        let read = |&(kind, name): &(Kind, &str)| given(&copier, kind, name, facets);
        let mut compositions = Vec::new();
        for given in parallel::map(&entries, parallel::FILES, read) {
            match given? {
                Given::Copies(copies) => items.extend(copies),
                Given::Composition(index) if claimed.insert(index) => compositions.push(index),
                Given::Composition(_) => {}
            }
        }
        if facets.only.is_none() {
            items.extend(unlisted(&copier, resolved)?);
        }
        compose(&compositions, Some(&package.name), &composer, &mut items)?;
    }

    if scope.folder().is_none() {
        if facets.unclaimed.get().is_none() {
            let found = unclaimed(claimed.clone(), &packages, resolved, facets)?;
            _ = facets.unclaimed.set(found);
        }
        let mut compositions = facets.unclaimed.get().cloned().unwrap_or_default();
        compositions.retain(|index| !claimed.contains(index));
        compose(&compositions, None, &composer, &mut items)?;
    }
    Ok(items)
}

fn given(copier: &Copier, kind: Kind, name: &str, facets: &Facets) -> Result<Given> {
    let Copier {
        package, reader, ..
    } = *copier;
    if !is_wanted(package, kind, name, facets)? {
        return Ok(Given::Copies(Vec::new()));
    }
    Ok(match look_up(package, kind, name, facets, reader)? {
        Listed::Composition(index) => Given::Composition(index),
        Listed::Path(path, _) if is_left_out(package, &path, reader)? => Given::Copies(Vec::new()),
        Listed::Path(path, node) => Given::Copies(copier.listed(kind, &path, node)?),
        Listed::Missing => bail!(missing(package, kind, name, facets)),
    })
}

fn compose(
    compositions: &[usize],
    package: Option<&str>,
    composer: &Composer,
    items: &mut Vec<Item>,
) -> Result<()> {
    let build = |index: &usize| composer.build(&composer.facets.compositions[*index], package);
    items.reserve(compositions.len());
    for built in parallel::map(compositions, parallel::FILES, build) {
        items.extend(built?);
    }
    Ok(())
}

/// A package's files that are no skill, rule, agent or command: its assets, extras and config.
fn unlisted(copier: &Copier, resolved: &Resolved) -> Result<Vec<Item>> {
    let package = copier.package;
    let mut items = Vec::new();
    for given in package.manifest.assets.iter() {
        if !is_left_out(package, &package.path(given)?, copier.reader)? {
            items.extend(copier.assets(given)?);
        }
    }
    items.extend(copier.extras()?);
    items.extend(copier.config(&resolved.committed_config(package)?)?);
    Ok(items)
}

/// Whether the source's git ignores a path that a package lists. A plugin lists whatever lies in
/// its folders, so only a manifest's author is told.
fn is_left_out(package: &Package, path: &RelPath, reader: &Reader) -> Result<bool> {
    let tree = &package.source.tree;
    let is_ignored = tree.is_ignored(path, reader)?;
    if is_ignored && package.plugin.is_none() {
        let message = format!("git ignores {}, so it is not installed", tree.show(path));
        let help = "commit it with `git add --force`, or take it out of the manifest";
        reader.warn(Diagnostic::new(Code::Ignored, message).help(help));
    }
    Ok(is_ignored)
}

fn look_up(
    package: &Package,
    kind: Kind,
    given: &str,
    facets: &Facets,
    reader: &Reader,
) -> Result<Listed> {
    let path = package.path(given)?;
    let is_bare_name = !given.contains(['/', '\\']) && path.extension() != "md";
    if !is_bare_name {
        let node = package.source.tree.node(&path, reader)?;
        if node != Node::Absent {
            return Ok(Listed::Path(path, node));
        }
    }
    let composition = composition_at(&path, package, kind, facets);
    Ok(composition.map_or(Listed::Missing, Listed::Composition))
}

/// The composition that stands in for a path which the package does not have.
fn composition_at(path: &str, package: &Package, kind: Kind, facets: &Facets) -> Option<usize> {
    let folder = path.trim_end_matches("/SKILL.md");
    let name = folder.rsplit('/').next().unwrap_or(folder);
    facets.composition(kind, name.trim_end_matches(".md"), &package.source.name)
}

/// Whether an entry of a manifest may stand for one of the builds that the run is limited to.
fn is_wanted(package: &Package, kind: Kind, given: &str, facets: &Facets) -> Result<bool> {
    let Some(only) = &facets.only else {
        return Ok(true);
    };
    let path = package.path(given)?;
    Ok(only.contains(&package.source.tree.show(&path))
        || composition_at(&path, package, kind, facets).is_some())
}

fn missing(package: &Package, kind: Kind, given: &str, facets: &Facets) -> Diagnostic {
    let names = facets
        .compositions
        .iter()
        .map(|composition| &composition.recipe.name);
    let help = match spelling::nearest(given, names) {
        Some(near) => format!("did you mean `{near}`?"),
        None => "add it, or correct the name".into(),
    };
    let message = format!(
        "the {} `{given}` is neither a path in the package nor a composition",
        kind.noun()
    );
    Diagnostic::new(Code::Missing, message)
        .at(package.location(&[kind.folder(), given]))
        .help(help)
}

/// Compositions that no package names, installed or not, and that the project does not override.
fn unclaimed(
    mut claimed: BTreeSet<usize>,
    seen: &[&Package],
    resolved: &Resolved,
    facets: &Facets,
) -> Result<Vec<usize>> {
    let offer = resolved.catalog.offer();
    let seen: BTreeSet<String> = seen.iter().map(|it| it.id().to_string()).collect();
    for package in offer.packages {
        if seen.contains(&package.id().to_string()) {
            continue;
        }
        for (kind, given) in package.listing().items() {
            if let Ok(Listed::Composition(index)) =
                look_up(&package, kind, given, facets, &resolved.reader)
            {
                claimed.insert(index);
            }
        }
    }
    let mut unclaimed: Vec<usize> = (0..facets.compositions.len())
        .filter(|index| !claimed.contains(index) && !is_overridden(*index, facets))
        .collect();
    // A source that a package brings gives only what is asked of it.
    let sources = &resolved.catalog.sources;
    unclaimed.retain(|index| {
        let name = &facets.source(facets.compositions[*index].layer).name;
        !sources.iter().any(|it| it.name == *name && it.is_brought())
    });
    if offer.faults.is_empty() {
        return Ok(unclaimed);
    }

    // A broken manifest may name any of them, so none is built that was not built before.
    for fault in offer.faults {
        resolved.reader.warn(fault);
    }
    let lock = resolved.lock()?;
    unclaimed.retain(|index| was_built(&facets.compositions[*index], facets, lock));
    Ok(unclaimed)
}

/// The project's own compositions always count: no package of a source stands in their way.
fn was_built(composition: &Composition, facets: &Facets, lock: &Lock) -> bool {
    let name = &composition.recipe.name;
    let is_its_file =
        |path: &RelPath| path.stem() == name || path.split('/').any(|part| part == name);
    facets.source(composition.layer).name == PROJECT
        || lock
            .files
            .iter()
            .any(|(path, record)| record.package.is_none() && is_its_file(path))
}

fn is_overridden(index: usize, facets: &Facets) -> bool {
    let source_of = |index: usize| &facets.source(facets.compositions[index].layer).name;
    let recipe = &facets.compositions[index].recipe;
    let winner = facets.composition(recipe.kind, &recipe.name, source_of(index));
    winner.is_none_or(|winner| winner != index && source_of(winner) == PROJECT)
}
