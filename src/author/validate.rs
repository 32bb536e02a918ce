//! `check` in a catalog: builds each package as a project would, and looks for what is left over.

use std::collections::BTreeSet;

use anyhow::Result;

use crate::catalog::package::Package;
use crate::catalog::presets;
use crate::hooks::handler::{Action, Handler};
use crate::ops::workspace::Workspace;
use crate::project::Project;
use crate::project::intent::SourceSpec;
use crate::render;
use crate::source::tree::Node;

#[derive(Default)]
pub struct Findings {
    pub packages: usize,
    pub errors: BTreeSet<String>,
    pub warnings: BTreeSet<String>,
}

/// The catalog as the source `this`. If it is a project too, its sources supply what it takes from elsewhere.
pub fn workspace(root: &Project) -> Result<Workspace> {
    let mut workspace = Workspace::open(root)?;
    workspace
        .intent
        .sources
        .retain(|_, spec| spec.dir.as_deref() != Some("."));
    workspace.intent.sources.insert(
        "this".into(),
        SourceSpec {
            dir: Some(".".into()),
            ..SourceSpec::default()
        },
    );
    Ok(workspace)
}

pub fn catalog(root: &Project) -> Result<Findings> {
    let mut workspace = workspace(root)?;
    let mut findings = Findings::default();
    if let Err(error) = inspect(&mut workspace, &mut findings) {
        findings.errors.insert(format!("{error:#}"));
    }
    findings.warnings.extend(
        workspace
            .reader
            .take_warnings()
            .iter()
            .map(ToString::to_string),
    );
    Ok(findings)
}

fn inspect(workspace: &mut Workspace, findings: &mut Findings) -> Result<()> {
    let catalog = workspace.catalog()?;
    let facets = workspace.facets(&catalog)?;
    let mut report = |error: anyhow::Error| {
        _ = findings
            .errors
            .insert(format!("{error:#}").replace(".claude/orchestra.json lists", "package"));
    };

    let (mut used, mut is_sound) = (BTreeSet::new(), true);
    for composition in facets
        .compositions
        .iter()
        .filter(|composition| facets.source(composition.layer).name == "this")
    {
        for (kind, name) in composition.recipe.facets() {
            match facets.find(kind, name, "this") {
                Ok(facet) => _ = used.insert(facet.path),
                Err(error) => {
                    report(error.context(composition.locate_in(kind.key(), name)));
                    is_sound = false;
                }
            }
        }
    }
    let own: Vec<Package> = catalog
        .offered()?
        .into_iter()
        .filter(|package| package.source.name == "this")
        .collect();
    workspace.intent = crate::project::intent::Intent {
        sources: workspace.intent.sources.clone(),
        ..Default::default()
    };
    // With no package at all, the compositions that none names are built.
    for ids in own
        .iter()
        .map(|package| vec![package.id()])
        .chain([Vec::new()])
    {
        workspace.intent.installed_packages.0 = ids;
        match workspace.resolve() {
            Ok(resolved) if is_sound => {
                render::render(&resolved, &facets)
                    .err()
                    .into_iter()
                    .for_each(&mut report);
            }
            other => other.err().into_iter().for_each(&mut report),
        }
    }
    for package in &own {
        missing_scripts(package, workspace)
            .into_iter()
            .for_each(&mut report);
    }
    for (name, preset) in presets::load(&catalog)? {
        preset
            .packages
            .iter()
            .filter_map(|id| catalog.find(id, None).err())
            .for_each(|error| report(error.context(format!("presets.json: preset `{name}`"))));
    }
    let unused = facets
        .all()
        .filter(|facet| facets.source(facet.layer).name == "this" && !used.contains(&facet.path));
    let unused = unused.filter(|facet| {
        facet.path.contains('/')
            && facet.path.inside("compositions").is_none()
            && !facet.path.name().starts_with('.')
    });
    findings.warnings.extend(unused.map(|facet| {
        format!(
            "{}: unused; name it in a composition, or delete it",
            facets.show(&facet)
        )
    }));
    findings.packages = own.len();
    Ok(())
}

fn missing_scripts(package: &Package, workspace: &Workspace) -> Vec<anyhow::Error> {
    let missing = |given: &str| {
        anyhow::anyhow!(
            "{}: `{given}` does not exist; add it, or correct the name",
            package.locate(given)
        )
    };
    let hooks = Handler::of([package], None)
        .flatten()
        .filter(|handler| matches!(&handler.action, Action::Script(path) if !path.is_file()));
    let exists = |path: Result<_>| {
        path.and_then(|path: crate::base::path::RelPath| {
            package.source.tree.node(&path, &workspace.reader)
        })
        .is_ok_and(|node| node == Node::File)
    };
    let scripts = package.manifest.scripts.iter().filter(|script| {
        !exists(package.path(&script.path)) && !exists(package.path_in("scripts", &script.path))
    });
    hooks
        .map(|handler| missing(handler.name()))
        .chain(scripts.map(|script| missing(&script.path)))
        .collect()
}
