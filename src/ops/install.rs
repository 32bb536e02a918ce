//! Adds packages, and all that they depend on, to the intent.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, bail};

use super::workspace::Workspace;
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::path::RelPath;
use crate::base::text;
use crate::catalog::Catalog;
use crate::catalog::package::Package;
use crate::model::ids::PackageId;
use crate::model::item::Kind;
use crate::render::exclude::{ItemPath, split_package};
use crate::source::BUILTIN;
use crate::source::marketplace::Shape;

/// Adds packages and their dependencies to the root, and returns the headline.
pub fn add(workspace: &mut Workspace, names: &[PackageId]) -> Result<String> {
    add_in(workspace, None, names)
}

/// Like `add`, for the root or for one scope.
pub fn add_in(
    workspace: &mut Workspace,
    scope: Option<&RelPath>,
    names: &[PackageId],
) -> Result<String> {
    let mut catalog = workspace.catalog_with(names)?;
    let mut asked = Vec::new();
    for name in names {
        asked.push(add_own_source(workspace, &mut catalog, name.clone())?);
    }

    add_sources_of_dependencies(workspace, &mut catalog, &asked)?;
    workspace.adopt_sources_of(&catalog, &asked);

    let before = workspace.intent.listed_in(scope).to_vec();
    let mut listed = before.clone();
    for id in &asked {
        list(&mut listed, &catalog, id)?;
    }
    unlist_parts(&mut listed, &catalog)?;

    let had = catalog.load_each(&before).packages;
    let wanted = catalog.with_dependencies(&listed)?;
    if scope.is_none() {
        list_dependencies(&mut listed, &catalog, &wanted);
    }
    let (was_listed, is_listed) = (names_of(&before), names_of(&listed));
    let was_needed: BTreeSet<String> = had.into_iter().map(|package| package.name).collect();
    let mut arriving: Vec<String> = wanted.into_iter().map(|package| package.name).collect();
    arriving.retain(|name| {
        !was_listed.contains(name) && (is_listed.contains(name) || !was_needed.contains(name))
    });
    workspace.note_arriving(&arriving);

    listed.sort_by_cached_key(PackageId::to_string);
    let intent = &mut workspace.intent;
    let list = match scope {
        Some(folder) => {
            let scope = intent.scopes.entry(folder.to_string()).or_default();
            &mut scope.installed_packages
        }
        None => &mut intent.installed_packages,
    };
    list.0 = listed;

    if arriving.is_empty() {
        return Ok(String::new());
    }
    let names = text::clip(&arriving.join(", "), 400);
    Ok(match scope {
        Some(folder) => format!("Installed {names} in {folder}."),
        None => format!("Installed {names}."),
    })
}

/// Lists what the listed packages depend on. In `wanted`, each comes after its dependencies.
fn list_dependencies(listed: &mut Vec<PackageId>, catalog: &Catalog, wanted: &[Package]) {
    let already = names_of(listed);
    // By the name of a dependency, the listed packages that have it.
    let mut users: BTreeMap<&str, Vec<&Package>> = BTreeMap::new();
    for package in wanted.iter().rev() {
        if !already.contains(&package.name) {
            let mut its_users = users.get(package.name.as_str()).into_iter().flatten();
            if its_users.all(|user| follows_catalog(user, package)) {
                continue;
            }
            let short = PackageId::named(&package.name);
            let is_unambiguous = catalog.find(&short, None).is_ok();
            listed.push(if is_unambiguous { short } else { package.id() });
        }
        for id in package.manifest.depends.iter() {
            users.entry(id.name.as_str()).or_default().push(package);
        }
    }
}

/// Whether the intent leaves a dependency unlisted, so that it goes once the catalog drops it.
fn follows_catalog(user: &Package, dependency: &Package) -> bool {
    let is_preset = user.listing().items().next().is_none() && user.manifest.hooks.is_empty();
    let is_pinned = user.source.pin.is_some() || dependency.source.pin.is_some();
    user.source.name != BUILTIN && (is_pinned || is_preset)
}

/// Has the project, or one scope, do without these outputs of these packages. A pattern that
/// names a package itself, such as a dependency, is for that one.
pub fn exclude(
    workspace: &mut Workspace,
    scope: Option<&RelPath>,
    packages: &[PackageId],
    patterns: &[String],
) {
    let excluded = &mut workspace.intent.exclude.0;
    for package in packages {
        for given in patterns {
            let (named, pattern) = split_package(given);
            let owner = named.unwrap_or(&package.name);
            let entry = format!("{owner}:{}", in_scope(scope, pattern));
            excluded.retain(|old| *old != entry);
            excluded.push(entry);
        }
    }
}

/// A pattern that was given for a scope, as a path from the root.
fn in_scope(scope: Option<&RelPath>, pattern: &str) -> String {
    let is_scoped = |kind: Kind| {
        matches!(kind, Kind::Rule | Kind::Skill) && pattern.split('/').next() == Some(kind.folder())
    };
    let is_scoped_path = ItemPath::of(pattern)
        .is_some_and(|it| it.scope.is_empty() && matches!(it.kind, Kind::Rule | Kind::Skill));
    match scope {
        Some(folder) if is_scoped_path => format!("{folder}/{pattern}"),
        Some(folder) if Kind::ALL.into_iter().any(is_scoped) => {
            format!("{folder}/.claude/{pattern}")
        }
        _ => pattern.into(),
    }
}

fn names_of(ids: &[PackageId]) -> BTreeSet<String> {
    ids.iter().map(|id| id.name.clone()).collect()
}

/// A plugin in a repository of its own becomes a source, and so is pinned like any other.
/// Returns the id under which the catalog offers the package after that.
fn add_own_source(
    workspace: &mut Workspace,
    catalog: &mut Catalog,
    mut id: PackageId,
) -> Result<PackageId> {
    let sources = &mut workspace.intent.sources;
    if sources
        .get(&id.name)
        .is_some_and(|own| own.via == id.source)
    {
        id.source = None;
    }
    let Some(package) = catalog.find(&id, None)?.pop() else {
        return Ok(id);
    };
    let Some(remote) = package.plugin.and_then(|plugin| plugin.remote) else {
        return Ok(id);
    };

    let name = package.name;
    if sources.insert(name.clone(), remote).is_some() {
        let message = format!("the plugin `{name}` needs a source of that name, and there is one");
        bail!(
            Diagnostic::new(Code::Exists, message)
                .help("add that one again under another `--name`")
        );
    }
    *catalog = workspace.catalog()?;
    Ok(PackageId::named(&name))
}

/// The same for the plugins that these depend on.
fn add_sources_of_dependencies(
    workspace: &mut Workspace,
    catalog: &mut Catalog,
    asked: &[PackageId],
) -> Result<()> {
    let mut known = asked.to_vec();
    let mut waiting = known.clone();
    while let Some(id) = waiting.pop() {
        let found = catalog.find(&id, None).unwrap_or_default();
        let plugins = found.iter().filter(|package| package.plugin.is_some());
        for needed in plugins.flat_map(|plugin| plugin.manifest.depends.iter()) {
            if !known.contains(needed) && catalog.find(needed, None).is_ok() {
                known.push(needed.clone());
                waiting.push(add_own_source(workspace, catalog, needed.clone())?);
            }
        }
    }
    Ok(())
}

/// An id that names its source replaces any earlier entry for that package.
fn list(listed: &mut Vec<PackageId>, catalog: &Catalog, id: &PackageId) -> Result<()> {
    for package in catalog.find(id, None)? {
        if id.source.is_some() {
            listed.retain(|old| old.name != package.name);
            listed.push(package.id());
        } else if listed.iter().all(|old| old.name != package.name) {
            listed.push(PackageId::named(&package.name));
        }
    }
    Ok(())
}

/// A whole plugin or repository takes the place of the skills that were installed from it one by one.
fn unlist_parts(listed: &mut Vec<PackageId>, catalog: &Catalog) -> Result<()> {
    let wanted = catalog.with_dependencies(listed)?;
    for part in &wanted {
        let plugin = part
            .plugin
            .as_ref()
            .filter(|it| it.shape == Shape::OneSkill);
        let Some(whole) = plugin.and_then(|it| it.prefix.as_ref()) else {
            continue;
        };
        if wanted
            .iter()
            .any(|it| it.name == *whole && it.source.name == part.source.name)
        {
            listed.retain(|id| id.name != part.name);
        }
    }
    Ok(())
}
