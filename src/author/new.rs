//! `new`: starts a catalog, a package, a policy, or a skill, rule or agent.

use std::path::Path;

use anyhow::{Result, bail};

use super::addition::{self, Addition};
use super::{Files, scaffold, validate};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::disk::{Blob, Reader};
use crate::base::path::RelPath;
use crate::base::{edit, frontmatter, json};
use crate::catalog::composition::FacetKind;
use crate::catalog::facets::{Facets, PROJECT};
use crate::model::item::Kind;
use crate::ops::workspace::Workspace;
use crate::project::{FACETS, Project};
use crate::source::tree::Tree;

/// What can be started among the facets, of a catalog or of a project.
#[derive(Clone, Copy)]
pub enum Stub<'a> {
    Policy,
    Composition { kind: Kind, policies: &'a [String] },
}

impl Stub<'_> {
    fn files(self, name: &str) -> Result<Files> {
        match self {
            Self::Policy => scaffold::policy(name),
            Self::Composition { kind, policies } => scaffold::composition(kind, name, policies),
        }
    }

    /// The file that already defines something of this kind and name, as messages show it.
    fn existing(self, name: &str, facets: &Facets) -> Option<String> {
        let Self::Composition { kind, .. } = self else {
            let policy = facets.find(FacetKind::Policy, name, PROJECT).ok()?;
            return Some(facets.show(&policy));
        };
        let found = &facets.compositions[facets.composition(kind, name, PROJECT)?];
        if found.recipe.kind == kind {
            Some(found.shown.clone())
        } else {
            None
        }
    }
}

pub fn catalog(folder: &Path) -> Result<Addition> {
    let root = std::path::absolute(folder)?;
    let mut files = vec![scaffold::presets()?];
    if !root.join("README.md").exists() {
        files.push(scaffold::readme()?);
    }
    Addition::new(&root, files)
}

pub fn package(catalog: &Project, name: &str) -> Result<Addition> {
    let manifest = scaffold::manifest(name, "", &json::Map::new())?;
    Addition::new(&catalog.root, vec![manifest])
}

/// Drafts the stub among the project's own facets.
pub fn in_project(workspace: &mut Workspace, stub: Stub, name: &str) -> Result<()> {
    // The stub would replace one of the same name, or never be built if that one's package is
    // not installed.
    let facets = workspace.facets(&workspace.catalog()?)?;
    if let Some(existing) = stub.existing(name, &facets) {
        let help = "choose another name, or change that one \
                    (`orchex facet eject` copies a catalog's)";
        bail!(Diagnostic::new(Code::Exists, format!("{existing} already exists")).help(help));
    }

    for (path, blob) in stub.files(name)? {
        let path = path.under(FACETS);
        addition::refuse_existing(&workspace.project.path(&path))?;
        workspace.draft(path, blob, false);
    }
    Ok(())
}

/// A composition is also listed in `package`, or else in the catalog's only package.
pub fn in_catalog(
    catalog: &Project,
    stub: Stub,
    name: &str,
    package: Option<&str>,
) -> Result<Addition> {
    let mut manifest = None;
    if let Stub::Composition { kind, policies } = stub {
        require_policies(catalog, policies)?;
        if let Some(package) = choose_package(catalog, package)? {
            manifest = Some(list_in_manifest(catalog, &package, kind, name)?);
        }
    }

    let files = stub
        .files(name)?
        .into_iter()
        .map(|(path, blob)| (path.under("facets"), blob))
        .collect();
    let mut addition = Addition::new(&catalog.root, files)?;
    if let Some((path, blob)) = manifest {
        addition.edit(path, blob);
    }
    Ok(addition)
}

fn require_policies(catalog: &Project, policies: &[String]) -> Result<()> {
    if policies.is_empty() {
        return Ok(());
    }
    let workspace = validate::workspace(catalog)?;
    let facets = workspace.facets(&workspace.catalog()?)?;
    for policy in policies {
        facets.find(FacetKind::Policy, policy, validate::THIS)?;
    }
    Ok(())
}

/// `None` in a catalog without packages, where every composition is built.
fn choose_package(catalog: &Project, given: Option<&str>) -> Result<Option<String>> {
    let reader = Reader::default();
    let Some(tree) = Tree::folder(&catalog.root, ".", &reader)? else {
        bail!(Diagnostic::new(Code::Missing, "the catalog has vanished"));
    };
    let mut known = tree.folders("packages", &reader)?;

    match given {
        Some(given) if known.iter().any(|name| name == given) => Ok(Some(given.into())),
        Some(given) => bail!(Diagnostic::unknown("package", given, &known)),
        None if known.len() > 1 => {
            let choices = known.join(", ");
            let message = format!("say with `--package` which package lists it: {choices}");
            bail!(Diagnostic::new(Code::Ambiguous, message))
        }
        None => Ok(known.pop()),
    }
}

/// The package's manifest, with one more name in it.
fn list_in_manifest(
    catalog: &Project,
    package: &str,
    kind: Kind,
    name: &str,
) -> Result<(RelPath, Blob)> {
    let path = RelPath::new(&format!("packages/{package}/manifest.json"))?;
    let Some(manifest) = Reader::default().editable(&catalog.path(&path))? else {
        bail!(Diagnostic::new(
            Code::Missing,
            format!("{path} does not exist")
        ));
    };

    let key = kind.folder();
    let mut names = frontmatter::list(&edit::json::read(&path, &manifest.content)?[key]);
    names.push(name.into());
    let edited = edit::json::set_key(&path, &manifest.content, &[key], Some(&names.into()))?;
    Ok((path, manifest.encode(&edited).into()))
}
