//! `new`: starts a catalog, a package, a policy, or a skill, rule or agent.

use std::path::Path;

use anyhow::{Result, bail};

use super::addition::{self, Addition};
use super::{Files, scaffold, validate};
use crate::base::decode::Text;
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
    fn files_under(self, folder: &'static str, name: &str) -> Result<Files> {
        let mut files = match self {
            Self::Policy => scaffold::policy(name)?,
            Self::Composition { kind, policies } => scaffold::composition(kind, name, policies)?,
        };
        for (path, _) in &mut files {
            *path = path.under(folder);
        }
        Ok(files)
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

pub fn catalog(root: &Path) -> Result<Addition> {
    let mut files = vec![scaffold::presets()?];
    if !root.join("README.md").exists() {
        files.push(scaffold::readme()?);
    }
    Ok(Addition::of(files))
}

pub fn package(name: &str) -> Result<Addition> {
    let manifest = scaffold::manifest(name, "", &json::Map::new())?;
    Ok(Addition::of(vec![manifest]))
}

/// Drafts the stub among the project's own facets.
pub fn in_project(workspace: &mut Workspace, stub: Stub, name: &str) -> Result<()> {
    let mut files = stub.files_under(FACETS, name)?;
    // What an interrupted run has written stays, along with any edit made since.
    if workspace.is_rerun() {
        files.retain(|(path, _)| !workspace.project.path(path).is_file());
        if files.is_empty() {
            return Ok(());
        }
    }

    // The stub would replace one of the same name, or never be built if that one's package is
    // not installed.
    let facets = workspace.facets(&workspace.catalog()?)?;
    if let Some(existing) = stub.existing(name, &facets) {
        let help = "choose another name, or change that one \
                    (`orchex facet eject` copies a catalog's)";
        bail!(Diagnostic::new(Code::Exists, format!("{existing} already exists")).help(help));
    }

    // A composition comes after its instruction, so that the project builds at every step.
    for (path, blob) in files.into_iter().rev() {
        addition::refuse_existing(&workspace.project.path(&path), &workspace.reader)?;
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
    reader: &Reader,
) -> Result<Addition> {
    let mut addition = Addition::of(stub.files_under("facets", name)?);
    let Stub::Composition { kind, policies } = stub else {
        return Ok(addition);
    };
    require_policies(catalog, policies)?;
    let packages = packages_of(catalog, reader)?;
    let Some(package) = choose_package(&packages, package)? else {
        return Ok(addition);
    };

    // A composition that some package lists is complete, and no rerun.
    let is_listed = |package: &String| {
        Listing::read(catalog, package, kind.folder(), reader)
            .is_ok_and(|listing| listing.has(name))
    };
    if packages.iter().any(is_listed) {
        for (path, _) in &addition.files {
            addition::refuse_existing(&catalog.path(path), reader)?;
        }
    }
    let listing = Listing::read(catalog, &package, kind.folder(), reader)?;
    if !listing.has(name) {
        addition.edits.push(listing.with(name)?);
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

pub(super) fn packages_of(catalog: &Project, reader: &Reader) -> Result<Vec<String>> {
    let Some(tree) = Tree::folder(&catalog.root, ".", reader)? else {
        bail!(Diagnostic::new(Code::Missing, "the catalog has vanished"));
    };
    tree.folders("packages", reader)
}

/// `None` in a catalog without packages, where every composition is built.
pub(super) fn choose_package(known: &[String], given: Option<&str>) -> Result<Option<String>> {
    match given {
        Some(given) if known.iter().any(|name| name == given) => Ok(Some(given.into())),
        Some(given) => bail!(Diagnostic::unknown("package", given, known)),
        None if known.len() > 1 => {
            let choices = known.join(", ");
            let message = format!("say with `--package` which package lists it: {choices}");
            bail!(Diagnostic::new(Code::Ambiguous, message))
        }
        None => Ok(known.first().cloned()),
    }
}

/// One list in a package's manifest, such as its skills.
pub(super) struct Listing {
    path: RelPath,
    manifest: Text,
    key: &'static str,
    names: Vec<String>,
}

impl Listing {
    pub fn read(
        catalog: &Project,
        package: &str,
        key: &'static str,
        reader: &Reader,
    ) -> Result<Self> {
        let path = RelPath::new(&format!("packages/{package}/manifest.json"))?;
        let Some(manifest) = reader.editable(&catalog.path(&path))? else {
            let message = format!("{path} does not exist");
            bail!(Diagnostic::new(Code::Missing, message));
        };
        let names = frontmatter::list(&edit::json::read(&path, &manifest.content)?[key]);
        Ok(Self {
            path,
            manifest,
            key,
            names,
        })
    }

    fn has(&self, name: &str) -> bool {
        self.names.iter().any(|listed| listed == name)
    }

    /// The manifest, with one more name in it.
    pub fn with(mut self, name: &str) -> Result<(RelPath, Blob)> {
        self.names.push(name.into());
        let names = self.names.into();
        let content = &self.manifest.content;
        let edited = edit::json::set_key(&self.path, content, &[self.key], Some(&names))?;
        Ok((self.path, self.manifest.encode(&edited).into()))
    }
}
