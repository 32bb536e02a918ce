//! `export`: builds a catalog's packages into a marketplace that clients install by themselves.

mod folder;
mod hooks;
mod plugin;
mod relocate;
mod rules;

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result, bail};
use serde_json::{Value, json};

use super::validate::{self, THIS};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::disk::FileData;
use crate::base::path::RelPath;
use crate::base::text;
use crate::catalog::facets::Facets;
use crate::catalog::package::Package;
use crate::clients::ClientId;
use crate::model::ids::PackageId;
use crate::ops::variables;
use crate::ops::workspace::Workspace;
use crate::project::Project;
use crate::project::intent::Intent;
use crate::render::Desired;
use crate::source::tree::Tree;
pub use folder::{Difference, Folder};
use plugin::Plugin;

const MARKETPLACE: &str = ".claude-plugin/marketplace.json";

pub type Files = BTreeMap<RelPath, FileData>;

pub struct Request<'a> {
    /// Without any, all.
    pub packages: &'a [String],
    pub assignments: &'a [String],
    /// The marketplace's, if it has one already.
    pub name: Option<String>,
}

pub struct Export {
    pub name: String,
    pub plugins: Vec<String>,
    pub files: Files,
    pub warnings: Vec<Diagnostic>,
}

pub fn build(catalog: &Project, request: Request) -> Result<Export> {
    let mut workspace = validate::workspace(catalog)?;
    workspace.intent = Intent {
        sources: workspace.intent.sources.clone(),
        ..Intent::default()
    };
    variables::set(&mut workspace, None, request.assignments)?;
    let packages = chosen(&workspace, request.packages)?;
    refuse_unknown_values(&workspace.intent, &packages)?;
    let facets = Facets::load(
        vec![Tree::Drafts(BTreeMap::new())],
        &workspace.catalog()?,
        None,
    )?;

    let folder_name = catalog
        .root
        .file_name()
        .unwrap_or_default()
        .to_string_lossy();
    let mut export = Export {
        name: request.name.unwrap_or_else(|| plain_name(&folder_name)),
        plugins: Vec::new(),
        files: Files::new(),
        warnings: Vec::new(),
    };
    let gemini = ClientId::named("gemini").context("no such client")?;
    let mut entries = Vec::new();
    let mut unpackaged = BTreeSet::new();
    for package in &packages {
        let mut built = |client| {
            let desired = render(&mut workspace, package, client, &facets);
            desired.with_context(|| format!("cannot export `{}`", package.name))
        };
        let (for_claude, for_gemini) = (built(ClientId::CLAUDE)?, built(gemini)?);
        let origins = for_claude.outputs.values().map(|output| &output.origin);
        let stray = origins.filter(|it| it.package.is_none() && it.source.as_deref() == Some(THIS));
        unpackaged.extend(stray.filter_map(|origin| origin.composition.clone()));

        let mut plugin = Plugin::new(package, &export.name, &workspace.reader);
        plugin.fill(&for_claude, &for_gemini, &packages)?;
        entries.push(export.add(plugin)?);
    }
    if !unpackaged.is_empty() && request.packages.is_empty() {
        let names: Vec<&str> = unpackaged.iter().map(String::as_str).collect();
        let message = format!(
            "not exported: {}, which no package lists",
            text::first_few(&names, 5)
        );
        export.warnings.push(Diagnostic::new(Code::Loss, message));
    }

    let marketplace = json!({
        "name": export.name,
        "owner": { "name": export.name },
        "description": format!("The plugins of {}", export.name),
        "plugins": entries,
    });
    export
        .files
        .insert(RelPath::known(MARKETPLACE), json_file(&marketplace));
    Ok(export)
}

impl Export {
    /// Returns the plugin's entry in the marketplace.
    fn add(&mut self, plugin: Plugin) -> Result<Value> {
        let name = plain_name(&plugin.package.name);
        if name.is_empty() || self.plugins.contains(&name) {
            let message = format!(
                "`{}` gives no name of its own to a plugin",
                plugin.package.name
            );
            bail!(Diagnostic::new(Code::Invalid, message).help("use a-z, digits and hyphens"));
        }
        let folder = RelPath::known("plugins").join(&name)?;
        let entry = json!({
            "name": name,
            "source": format!("./{folder}"),
            "description": plugin.description(),
        });
        if !plugin.needs.is_empty() {
            let needs: Vec<String> = plugin.needs.into_iter().collect();
            let message = format!(
                "{name} needs {}, which only Claude Code installs along",
                needs.join(", ")
            );
            let help = "tell the users of other clients to install each";
            self.warnings
                .push(Diagnostic::new(Code::Caution, message).help(help));
        }
        for lost in plugin.lost {
            let message = format!("{name}: not exported: {lost}");
            self.warnings.push(Diagnostic::new(Code::Loss, message));
        }
        for (path, data) in plugin.files {
            self.files.insert(folder.join(&path)?, data);
        }
        self.plugins.push(name);
        Ok(entry)
    }
}

/// The packages that are asked for, and those of this catalog that they depend on.
fn chosen(workspace: &Workspace, names: &[String]) -> Result<Vec<Package>> {
    let catalog = workspace.catalog()?;
    let mut own = catalog.offered()?;
    // An earlier export into the catalog's own folder is on offer too.
    own.retain(|package| package.source.name == THIS && package.plugin.is_none());
    if let Some(name) = names
        .iter()
        .find(|name| own.iter().all(|it| it.name != **name))
    {
        bail!(Diagnostic::unknown(
            "package",
            name,
            own.iter().map(|it| &it.name)
        ));
    }
    if own.is_empty() {
        let empty = Diagnostic::new(Code::Missing, "this catalog has no package");
        bail!(empty.help("start one with `orchex new package NAME`"));
    }
    own.retain(|package| names.is_empty() || names.contains(&package.name));

    let mut packages = BTreeMap::new();
    for package in own {
        let ids = [package.id()];
        for needed in workspace.catalog_with(&ids)?.with_dependencies(&ids)? {
            if needed.source.name == THIS {
                packages.insert(needed.name.clone(), needed);
            }
        }
    }
    Ok(packages.into_values().collect())
}

fn refuse_unknown_values(intent: &Intent, packages: &[Package]) -> Result<()> {
    let declared: BTreeSet<&String> = packages
        .iter()
        .flat_map(|it| it.manifest.vars.keys())
        .collect();
    match intent.vars.keys().find(|name| !declared.contains(name)) {
        Some(name) => bail!(Diagnostic::unknown("variable", name, declared)),
        None => Ok(()),
    }
}

/// What a project would get that has only this package and this target.
fn render(
    workspace: &mut Workspace,
    package: &Package,
    client: ClientId,
    facets: &Facets,
) -> Result<Desired> {
    workspace.intent.installed_packages.0 = vec![PackageId::from_source(THIS, &package.name)];
    workspace.intent.targets.0 = vec![client];
    let (_, mut desired) = workspace.render_with(workspace.resolve()?, facets)?;
    let missing = &mut desired.variables.missing;
    missing.retain(|variable| variable.package == package.name);
    if !missing.is_empty() {
        bail!(variables::error_for(missing));
    }
    Ok(desired)
}

/// As every client takes it: lower case, digits and hyphens.
fn plain_name(name: &str) -> String {
    let lower = name.to_lowercase();
    let words = lower.split(|c: char| !c.is_ascii_alphanumeric());
    words
        .filter(|word| !word.is_empty())
        .collect::<Vec<_>>()
        .join("-")
}

fn json_file(value: &Value) -> FileData {
    format!("{value:#}\n").into()
}
