//! Adds sources to the intent, and removes them.

use anyhow::{Result, bail};

use super::rerun;
use super::workspace::Workspace;
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::text;
use crate::catalog::is_catalog;
use crate::source::{Source, spec};

/// A source as the user gives it.
pub struct NewSource<'a> {
    pub address: &'a str,
    pub name: Option<&'a str>,
    pub reference: Option<&'a str>,
    /// The folder in it that is the catalog.
    pub path: Option<&'a str>,
}

/// Adds a source, and returns the headline.
pub fn add(workspace: &mut Workspace, new: &NewSource) -> Result<String> {
    let spec = spec::parse(&workspace.project, new.address, new.reference, new.path)?;
    let name = match new.name {
        Some(name) => name.to_owned(),
        None => spec::default_name(&spec),
    };
    let sources = &mut workspace.intent.sources;
    if sources.get(&name).is_some_and(|old| *old != spec) {
        let message = format!("there is already a source `{name}`");
        let help = format!(
            "move it with `orchex update {name} --ref REF`, or give this one another `--name`"
        );
        bail!(Diagnostic::new(Code::Exists, message).help(help));
    }

    let is_rewritten = spec.url.as_ref().is_some_and(|url| url != new.address);
    if is_rewritten && new.address.contains("://") {
        let message = "the credentials in the URL were used once and not recorded";
        let help = "later fetches need git's credential helper";
        let warning = Diagnostic::new(Code::Caution, message).help(help);
        workspace.reader.warn(warning);
    }
    sources.insert(name.clone(), spec);

    let offer = describe_offer(&offered_by(workspace, &name)?);
    Ok(format!("Added the source `{name}`, {offer}."))
}

fn describe_offer(packages: &[String]) -> String {
    let example = match packages {
        [] => return "with no package yet".into(),
        [only] => only,
        _ => "PACKAGE",
    };
    let names = text::clip(&packages.join(", "), 300);
    format!("which offers {names}. Next: `orchex install {example}`")
}

/// The packages that a source offers. It is an error if the source is no catalog at all.
pub(super) fn offered_by(workspace: &Workspace, name: &str) -> Result<Vec<String>> {
    let catalog = workspace.catalog()?;
    let Some(source) = catalog.sources.iter().find(|source| source.name == name) else {
        return Ok(Vec::new());
    };
    let packages = catalog.offered_by(source)?;
    if packages.is_empty() && !has_catalog_layout(source) {
        let message = format!(
            "`{}` is no catalog: it has neither packages/ nor facets/, and no plugin or skills/",
            source.tree.show("").trim_end_matches('/')
        );
        bail!(Diagnostic::new(Code::Invalid, message));
    }
    let names = packages.iter().map(|package| package.name.clone());
    Ok(names.collect())
}

fn has_catalog_layout(source: &Source) -> bool {
    let root = source.tree.root();
    root.is_some_and(|root| is_catalog(root) || root.join("packages").is_dir())
}

/// Removes a source, and returns the headline.
pub fn remove(workspace: &mut Workspace, name: &str) -> Result<String> {
    workspace.require_setup()?;
    if workspace.is_rerun() && !workspace.intent.sources.contains_key(name) {
        return Ok(rerun::FINISHED.into());
    }
    require_known(workspace, name)?;
    let mut packages = Vec::new();
    if let Some(lock) = &workspace.recorded.lock {
        let provided = lock.packages.iter().filter(|(_, source)| *source == name);
        packages.extend(provided.map(|(package, _)| package.clone()));
    }
    let listed = packages.join(", ");

    // Where the source is gone, `uninstall` cannot run, so its packages go along with it.
    if !packages.is_empty() && workspace.catalog().is_ok() {
        let message = format!("`{name}` provides {listed}");
        let help = format!("run `orchex uninstall {}` first", packages.join(" "));
        bail!(Diagnostic::new(Code::Conflict, message).help(help));
    }
    let installed = &mut workspace.intent.installed_packages.0;
    installed.retain(|id| !packages.contains(&id.name));
    workspace.intent.sources.remove(name);

    Ok(if packages.is_empty() {
        format!("Removed the source `{name}`.")
    } else {
        format!("Removed the source `{name}`, which cannot be read, and uninstalled {listed}.")
    })
}

pub(super) fn require_known(workspace: &Workspace, name: &str) -> Result<()> {
    let sources = &workspace.intent.sources;
    if !sources.contains_key(name) {
        bail!(Diagnostic::unknown("source", name, sources.keys()));
    }
    Ok(())
}
