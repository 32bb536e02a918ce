//! `list`: the packages on offer.

use anyhow::Result;
use serde::Serialize;

use super::args::Common;
use super::{Exit, changes};
use crate::base::{text, ui};
use crate::catalog::package::Package;
use crate::model::ids::PackageId;
use crate::ops::workspace::Workspace;

/// What `list` and `status` both say of a package.
#[derive(Serialize)]
pub struct About<'a> {
    name: &'a str,
    version: String,
    source: &'a str,
    description: &'a str,
    depends: &'a [PackageId],
}

impl<'a> About<'a> {
    pub fn package(package: &'a Package) -> Self {
        Self {
            name: &package.name,
            version: package.manifest.version(),
            source: &package.source.name,
            description: &package.manifest.description,
            depends: &package.manifest.depends,
        }
    }

    /// The cells for PACKAGE, VERSION, SOURCE, STATE and one more column.
    pub fn row(&self, state: &str, last: &str) -> Vec<String> {
        let cells = [self.name, &self.version, self.source, state, last];
        cells.map(String::from).into()
    }
}

#[derive(Serialize)]
struct Offered<'a> {
    #[serde(flatten)]
    about: About<'a>,
    installed: bool,
}

impl Offered<'_> {
    fn row(&self) -> Vec<String> {
        let state = if self.installed { "installed" } else { "" };
        let description = text::clip(self.about.description, 100);
        self.about.row(state, &description)
    }
}

#[derive(Serialize)]
struct ListJson<'a> {
    packages: Vec<Offered<'a>>,
}

pub fn run(common: &Common) -> Result<Exit> {
    let workspace = Workspace::open(&common.project()?)?;
    let catalog = workspace.catalog()?;
    // The offer is worth showing even where the installed packages cannot be loaded.
    let installed = catalog
        .with_dependencies(&workspace.intent.installed_packages)
        .unwrap_or_default();
    let installed: Vec<PackageId> = installed.iter().map(Package::id).collect();
    let offer = catalog.offer();
    changes::warn(&offer.faults);
    changes::warn(&workspace.reader.take_warnings());

    let packages = offer.packages.iter().map(|package| Offered {
        about: About::package(package),
        installed: installed.contains(&package.id()),
    });
    let packages: Vec<Offered> = packages.collect();
    if common.json {
        ui::json(&ListJson { packages });
    } else {
        let header = ["PACKAGE", "VERSION", "SOURCE", "STATE", "DESCRIPTION"];
        let rows: Vec<_> = packages.iter().map(Offered::row).collect();
        ui::table(&header, &rows);
    }
    Ok(Exit::DONE)
}
