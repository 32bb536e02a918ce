//! `check` in a catalog: builds each package as a project would, and looks for what is left over.

use std::collections::BTreeSet;

use anyhow::{Context, Result};
use serde::Serialize;

use super::scripts;
use super::undeclared::{Scanner, Uses};
use crate::base::diagnostic::{At, Code, Diagnostic, Location};
use crate::base::disk::Reader;
use crate::base::path::{self, RelPath};
use crate::catalog::facets::Facets;
use crate::catalog::package::Package;
use crate::catalog::{Catalog, presets};
use crate::hooks::handler::{Action, Handler};
use crate::ops::workspace::Workspace;
use crate::project::Project;
use crate::project::intent::{Intent, SourceSpec};
use crate::source::tree::Node;

/// The name of the source that stands for the catalog itself.
pub(super) const THIS: &str = "this";

#[derive(Default, Serialize)]
pub struct Findings {
    pub packages: usize,
    pub errors: Vec<Diagnostic>,
    pub warnings: Vec<Diagnostic>,
}

impl Findings {
    /// Keeps the error of a step, so that the remaining steps can run.
    fn note<T>(&mut self, result: Result<T>) -> Option<T> {
        match result {
            Ok(value) => Some(value),
            Err(error) => {
                self.errors.push(error.into());
                None
            }
        }
    }
}

/// The catalog as a source of itself. If it is a project too, its other sources supply what it
/// takes from elsewhere.
pub(super) fn workspace(root: &Project) -> Result<Workspace> {
    let mut workspace = Workspace::open(root)?;
    let itself = SourceSpec {
        dir: Some(".".into()),
        ..SourceSpec::default()
    };
    let sources = &mut workspace.intent.sources;
    sources.retain(|_, spec| spec.dir != itself.dir);
    sources.insert(THIS.into(), itself);
    Ok(workspace)
}

pub fn catalog(root: &Project) -> Result<Findings> {
    let mut workspace = workspace(root)?;
    let mut findings = Findings::default();
    let inspected = inspect(&mut workspace, &mut findings);
    findings.note(inspected);
    findings.warnings.extend(workspace.reader.take_warnings());

    // Packages that share a dependency meet its faults once each.
    for list in [&mut findings.errors, &mut findings.warnings] {
        list.sort_by_cached_key(Diagnostic::to_string);
        list.dedup_by_key(|diagnostic| diagnostic.to_string());
    }
    Ok(findings)
}

/// Fails only with a fault that leaves nothing more to look at.
fn inspect(workspace: &mut Workspace, findings: &mut Findings) -> Result<()> {
    let catalog = workspace.catalog()?;
    let facets = workspace.facets(&catalog)?;
    let used = find_used_facets(&facets, findings);
    // A build would only repeat the report of a facet that is missing.
    let scanner = if findings.errors.is_empty() {
        Some(Scanner::new(&facets))
    } else {
        None
    };

    let mut packages = catalog.offered()?;
    packages.retain(|package| package.source.name == THIS);
    workspace.intent = Intent {
        sources: workspace.intent.sources.clone(),
        ..Intent::default()
    };
    let has_variables = packages.iter().any(|it| !it.manifest.vars.is_empty());
    for package in &packages {
        // Resolving would blame the intent for a name that cannot be found, and there is none.
        let id = package.id();
        let found = catalog.find(&id, None);
        if findings
            .note(found.context(format!("package `{id}`")))
            .is_some()
        {
            let uses = try_installing(workspace, Some(package), scanner.as_ref());
            if let Some(Some(uses)) = findings.note(uses) {
                findings.warnings.extend(uses.unused(package));
                // In a catalog without variables, the placeholder may be some other program's.
                let list = if has_variables {
                    &mut findings.errors
                } else {
                    &mut findings.warnings
                };
                list.extend(uses.undeclared(package));
            }
        }
        findings.errors.extend(missing_hooks(package));
        findings
            .errors
            .extend(missing_scripts(package, &workspace.reader));
    }
    // With no package at all, the compositions that none names are built.
    findings.note(try_installing(workspace, None, scanner.as_ref()));

    check_presets(&catalog, findings)?;
    findings.warnings.extend(unused_facets(&facets, &used));
    findings
        .warnings
        .extend(unportable_names(&catalog, &packages));
    findings.packages = packages.len();
    Ok(())
}

fn unportable_names(catalog: &Catalog, packages: &[Package]) -> Vec<Diagnostic> {
    let Some(source) = catalog.sources.iter().find(|source| source.name == THIS) else {
        return Vec::new();
    };
    let mut paths = Vec::new();
    for folder in packages
        .iter()
        .map(|it| it.folder.as_str())
        .chain(["facets"])
    {
        // What cannot be listed is reported by the build that needs it.
        for file in source
            .tree
            .files(folder, &catalog.reader)
            .unwrap_or_default()
        {
            paths.extend(RelPath::new(&format!("./{folder}/{file}")));
        }
    }
    path::unportable(&paths, [], |path| source.tree.show(path))
}

/// The facets that the catalog's compositions name. One that is missing is an error.
fn find_used_facets(facets: &Facets, findings: &mut Findings) -> BTreeSet<RelPath> {
    let mut used = BTreeSet::new();
    for composition in &facets.compositions {
        if facets.source(composition.layer).name != THIS {
            continue;
        }
        for (kind, name) in composition.recipe.facets() {
            let found = facets
                .find(kind, name, THIS)
                .at(|| composition.location(&[kind.key(), name]));
            if let Some(facet) = findings.note(found) {
                used.insert(facet.path);
            }
        }
    }
    used
}

/// Resolves a package, and with a scanner renders it too. Nothing is written.
fn try_installing(
    workspace: &mut Workspace,
    package: Option<&Package>,
    scanner: Option<&Scanner>,
) -> Result<Option<Uses>> {
    workspace.intent.installed_packages.0 = package.map(Package::id).into_iter().collect();
    let resolved = workspace.resolve()?;
    let Some(scanner) = scanner else {
        return Ok(None);
    };
    let (resolved, _) = workspace.render_with(resolved, scanner.facets)?;
    package.map(|it| scanner.uses(it, &resolved)).transpose()
}

fn check_presets(catalog: &Catalog, findings: &mut Findings) -> Result<()> {
    for (name, preset) in presets::load(catalog)? {
        for id in preset.packages.iter() {
            let found = catalog
                .find(id, None)
                .with_context(|| format!("preset `{name}`"))
                .at(|| Location::file("presets.json"));
            findings.note(found);
        }
    }
    Ok(())
}

fn unused_facets(facets: &Facets, used: &BTreeSet<RelPath>) -> Vec<Diagnostic> {
    facets
        .all()
        .filter(|facet| facets.source(facet.layer).name == THIS)
        .filter(|facet| facet.can_be_named() && !used.contains(&facet.path))
        .map(|facet| {
            Diagnostic::new(Code::Ignored, "unused")
                .at(Location::file(facets.show(&facet)))
                .help("name it in a composition, or delete it")
        })
        .collect()
}

fn missing_hooks(package: &Package) -> Vec<Diagnostic> {
    // A hook that cannot be made ready is reported by the build.
    Handler::of([package], None)
        .flatten()
        .filter(|handler| matches!(&handler.action, Action::Script(path) if !path.is_file()))
        .map(|handler| missing_file(handler.name(), first_hook_with(package, handler.name())))
        .collect()
}

/// Where the manifest first names a hook's file, which several events may share.
fn first_hook_with(package: &Package, file: &str) -> Location {
    let mut locations = Vec::new();
    for (event, hooks) in &package.manifest.hooks {
        for (index, hook) in hooks.iter().enumerate() {
            if hook.file.as_deref() == Some(file) {
                let index = index.to_string();
                locations.push(package.location(&["hooks", event.as_str(), &index, "file"]));
            }
        }
    }
    let first = locations.into_iter().min();
    first.unwrap_or_else(|| package.location(&["hooks"]))
}

fn missing_scripts(package: &Package, reader: &Reader) -> Vec<Diagnostic> {
    let is_file = |path: Result<RelPath>| {
        path.and_then(|path| package.source.tree.node(&path, reader))
            .is_ok_and(|node| node == Node::File)
    };
    package
        .manifest
        .scripts
        .iter()
        .map(|script| script.path.as_str())
        .filter(|given| !is_file(package.path(given)))
        .filter(|given| !is_file(package.path_in("scripts", given)))
        .map(|given| missing_file(given, scripts::location(package, given)))
        .collect()
}

fn missing_file(given: &str, location: Location) -> Diagnostic {
    Diagnostic::new(Code::Missing, format!("`{given}` does not exist"))
        .at(location)
        .help("add it, or correct the name")
}
