//! `list`: the packages on offer, or all on offer that mentions a word.

use anyhow::Result;
use serde::Serialize;

use super::args::Common;
use super::{Exit, changes};
use crate::base::ui;
use crate::catalog::Offer;
use crate::catalog::package::Package;
use crate::model::ids::PackageId;
use crate::ops::offer::{Entry, Shelf};
use crate::ops::workspace::Workspace;

/// What `list`, `show` and `status` all say of a package.
#[derive(Serialize)]
pub struct About<'a> {
    pub name: &'a str,
    pub version: String,
    pub source: &'a str,
    pub description: &'a str,
    pub depends: &'a [PackageId],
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
        self.about.row(state, self.about.description)
    }
}

#[derive(Serialize)]
struct ListJson<'a> {
    packages: Vec<Offered<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    items: Option<Vec<Entry>>,
}

pub fn run(common: &Common, word: Option<&str>) -> Result<Exit> {
    let workspace = Workspace::open(&common.project()?)?;
    let catalog = workspace.catalog()?;
    // The offer is worth showing even where the installed packages cannot be loaded.
    let installed = catalog
        .with_dependencies(&workspace.intent.all_listed())
        .unwrap_or_default();
    let installed: Vec<PackageId> = installed.iter().map(Package::id).collect();
    let offer = catalog.offer();
    let items = word.map(|word| search(&workspace, &offer.packages, word));
    warn_of_faults(&workspace, &offer);

    let packages = offer
        .packages
        .iter()
        .filter(|it| word.is_none_or(|word| mentions(&[&it.name, &it.manifest.description], word)))
        .map(|package| Offered {
            about: About::package(package),
            installed: installed.contains(&package.id()),
        });
    let packages: Vec<Offered> = packages.collect();
    if common.json {
        ui::json(&ListJson { packages, items });
        return Ok(Exit::DONE);
    }

    let items = items.unwrap_or_default();
    print(&packages, &items);
    if packages.is_empty() && items.is_empty() {
        ui::say(match word {
            Some(word) => match hint_for_address(word) {
                Some(hint) => format!("Nothing on offer mentions `{word}`; {hint}."),
                None => format!("Nothing on offer mentions `{word}`. Try `orchex list`."),
            },
            None => "No package is on offer.".into(),
        });
    }
    Ok(Exit::DONE)
}

/// For a word that matched nothing, and may be a URL, a folder or `owner/repo`.
pub fn hint_for_address(word: &str) -> Option<&'static str> {
    if !word.contains('/') {
        return None;
    }
    Some("to see what a repository offers, first run `orchex source add ADDRESS`")
}

/// Building the items meets the faults of the offer again, and each is said once.
pub fn warn_of_faults(workspace: &Workspace, offer: &Offer) {
    let mut warnings = workspace.reader.take_warnings();
    warnings.retain(|warning| !offer.faults.contains(warning));
    changes::warn(&offer.faults);
    changes::warn(&warnings);
}

/// Those that have the word in their name come first.
fn search(workspace: &Workspace, packages: &[Package], word: &str) -> Vec<Entry> {
    let mut entries = match Shelf::open(workspace) {
        Ok(shelf) => shelf.entries(packages),
        Err(error) => {
            ui::warn(format_args!("only packages are searched: {error:#}"));
            Vec::new()
        }
    };
    entries.retain(|entry| mentions(&[&entry.name, &entry.description], word));
    entries.sort_by_key(|entry| !mentions(&[&entry.name], word));
    entries
}

fn mentions(texts: &[&str], word: &str) -> bool {
    let word = word.to_lowercase();
    texts.iter().any(|text| text.to_lowercase().contains(&word))
}

fn print(packages: &[Offered], items: &[Entry]) {
    if !packages.is_empty() {
        let header = ["PACKAGE", "VERSION", "SOURCE", "STATE", "DESCRIPTION"];
        let rows: Vec<_> = packages.iter().map(Offered::row).collect();
        ui::table(&header, &rows);
    }
    if items.is_empty() {
        return;
    }
    if !packages.is_empty() {
        ui::out("");
    }
    let mut rows = Vec::new();
    for item in items {
        let package = item.package.as_deref().unwrap_or_default();
        let state = if item.installed { "installed" } else { "" };
        let cells = [&item.name, item.kind, package, state, &item.description];
        rows.push(cells.map(String::from).into());
    }
    ui::table(&["NAME", "KIND", "PACKAGE", "STATE", "DESCRIPTION"], &rows);
}
