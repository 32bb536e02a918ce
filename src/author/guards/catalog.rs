//! The guards of a catalog's packages, tried and added where they are written.

use anyhow::{Result, bail};

use super::{add, examples};
use crate::author::addition::Addition;
use crate::author::new::{self, Listing};
use crate::author::validate;
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::disk::Reader;
use crate::base::lenient::List;
use crate::catalog::package::Package;
use crate::guard::PACKAGE;
use crate::guard::own::{Guard, GuardSet, PackageFile, Packaged};
use crate::model::ids::PackageId;
use crate::project::Project;
use crate::project::intent::Intent;
use crate::resolve::Resolved;
use crate::source::BUILTIN;

/// Where a package gets its first guard.
const NEW_FILE: &str = "guards.yaml";

/// A project as it would be with the built-in rules alone, and the packages to try in it.
pub(super) struct Bench {
    pub resolved: Resolved,
    pub packages: Vec<Package>,
    pub problems: Vec<Diagnostic>,
}

impl Bench {
    pub fn of(catalog: &Project) -> Result<Self> {
        let mut workspace = validate::workspace(catalog)?;
        let mut sources = workspace.intent.sources.clone();
        sources.retain(|name, _| name == validate::THIS);
        workspace.intent = Intent {
            installed_packages: List(vec![PackageId::from_source(BUILTIN, PACKAGE)]),
            sources,
            ..Intent::default()
        };
        let resolved = workspace.resolve()?;
        let mut offer = resolved.catalog.offer();
        offer.packages.retain(|it| it.source.name == validate::THIS);
        Ok(Self {
            resolved,
            packages: offer.packages,
            problems: offer.faults,
        })
    }

    /// By package, with the variables at their defaults. A broken package's are a problem.
    pub fn guards(&mut self) -> Vec<Vec<Guard>> {
        let mut all = Vec::new();
        for package in &self.packages {
            let packaged = Packaged::read(package, &self.resolved.reader);
            match packaged.and_then(|packaged| packaged.with_defaults(package)) {
                Ok(guards) => all.push(guards),
                Err(error) => self.problems.push(error.into()),
            }
        }
        all
    }
}

/// A project may install a package by itself, so its guards are tried without the others.
pub(super) fn with_only(resolved: Resolved, guards: Vec<Guard>) -> Resolved {
    resolved.with_guards(GuardSet::of(guards))
}

/// Appends the guard to the last file of `package`, or else of the catalog's only package.
pub fn add(
    catalog: &Project,
    package: Option<&str>,
    guard: &Guard,
    reader: &Reader,
) -> Result<Addition> {
    let name = new::choose_package(&new::packages_of(catalog, reader)?, package)?;
    let bench = Bench::of(catalog)?;
    let mut packages = bench.packages.iter();
    let Some(package) = packages.find(|package| Some(&package.name) == name.as_ref()) else {
        let none = Diagnostic::new(Code::Missing, "no package can take the guard")
            .help("start one with `orchex new package NAME`");
        bail!(bench.problems.into_iter().next().unwrap_or(none));
    };

    let listed = package.manifest.guards.last();
    let path = package.path(listed.map_or(NEW_FILE, String::as_str))?;
    let old = reader.editable(&catalog.path(&path))?.unwrap_or_default();
    let shown = package.source.tree.show(&path);
    let text = add::appended(&shown, &old.content, guard)?;

    let mut files = PackageFile::all_of(package, reader)?;
    files.retain(|file| file.shown != shown);
    files.push(PackageFile {
        shown,
        text: text.replace("\r\n", "\n"),
    });
    let not_added = |fault: Diagnostic| fault.during(format!("`{}` was not added", guard.id));
    let guards = Packaged::of(&package.name, files)
        .and_then(|packaged| packaged.with_defaults(package))
        .map_err(|error| not_added(error.into()))?;

    let resolved = with_only(bench.resolved, guards);
    if let Some(added) = resolved.guards().guards.last()
        && let Some(failure) = examples::first_failure(&resolved, added)
    {
        bail!(not_added(failure));
    }

    let mut addition = Addition::of(Vec::new());
    addition.edits.push((path, old.encode(&text).into()));
    if listed.is_none() {
        let listing = Listing::read(catalog, &package.name, "guards", reader)?;
        addition.edits.push(listing.with(NEW_FILE)?);
    }
    Ok(addition)
}
