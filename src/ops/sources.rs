//! Adds sources to the intent, and removes them.

use anyhow::{Result, bail};

use super::rerun;
use super::workspace::Workspace;
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::text;
use crate::catalog::is_catalog;
use crate::catalog::package::Package;
use crate::project::intent::SourceSpec;
use crate::source::tree::Node;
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
    let spec = parse(workspace, new.address, new.reference, new.path)?;
    let name = match (new.name, new.path) {
        (Some(name), _) => name.to_owned(),
        (None, Some(_)) => spec::default_name(&spec),
        (None, None) => natural_name(workspace, &spec)?,
    };
    let sources = &mut workspace.intent.sources;
    if sources.get(&name).is_some_and(|old| *old != spec) {
        let message = format!("there is already a source `{name}`");
        let help = format!(
            "move it with `orchex update {name} --ref REF`, or give this one another `--name`"
        );
        bail!(Diagnostic::new(Code::Exists, message).help(help));
    }

    sources.insert(name.clone(), spec);

    let offer = describe_offer(&offered_by(workspace, &name)?);
    Ok(format!("{}, {offer}.", describe_added(workspace, &name)?))
}

/// What the intent records for an address.
pub(super) fn parse(
    workspace: &Workspace,
    address: &str,
    reference: Option<&str>,
    path: Option<&str>,
) -> Result<SourceSpec> {
    if spec::has_credentials(address) {
        let message = "the credentials in the URL were used once and not recorded";
        let help = "later fetches need git's credential helper";
        let warning = Diagnostic::new(Code::Caution, message).help(help);
        workspace.reader.warn(warning);
    }
    spec::parse(&workspace.project, address, reference, path)
}

/// The name of the repository or folder. A source that is one skill is a package under the
/// source's name, and so is named after the skill's folder.
fn natural_name(workspace: &mut Workspace, spec: &SourceSpec) -> Result<String> {
    let folder = spec.path.as_deref().and_then(|it| it.rsplit('/').next());
    let Some(folder) = folder.filter(|name| spec::check_name(name).is_ok()) else {
        return Ok(spec::default_name(spec));
    };
    let mut known = workspace.intent.sources.iter();
    if let Some((name, _)) = known.find(|(_, old)| *old == spec) {
        return Ok(name.clone());
    }

    if has_file(workspace, spec, "SKILL.md")? {
        return Ok(folder.into());
    }
    Ok(spec::default_name(spec))
}

/// Looks into a source that is not in the intent yet.
pub(super) fn has_file(workspace: &mut Workspace, spec: &SourceSpec, file: &str) -> Result<bool> {
    let trial = unused(workspace, spec, &spec::default_name(spec));
    workspace.intent.sources.insert(trial.clone(), spec.clone());
    let catalog = workspace.catalog();
    workspace.intent.sources.remove(&trial);
    match catalog?.sources.iter().find(|source| source.name == trial) {
        Some(source) => Ok(source.tree.node(file, &workspace.reader)? == Node::File),
        None => Ok(false),
    }
}

/// A name for a new source that no other has.
pub(super) fn free_name(workspace: &mut Workspace, spec: &SourceSpec) -> Result<String> {
    let name = natural_name(workspace, spec)?;
    Ok(unused(workspace, spec, &name))
}

fn unused(workspace: &Workspace, spec: &SourceSpec, name: &str) -> String {
    // A source that a package has brought is in the lock alone.
    let is_free = |name: &String| {
        let pin = workspace.pins().get(name);
        !workspace.intent.sources.contains_key(name)
            && pin
                .is_none_or(|pin| pin.brought_by.is_empty() && Some(&pin.url) == spec.url.as_ref())
    };
    let spoken = [Some(name.to_owned()), spec::longer_name(spec, name)];
    let numbered = (2..u32::MAX).map(|number| format!("{name}-{number}"));
    let mut names = spoken.into_iter().flatten().chain(numbered);
    names.find(is_free).unwrap_or_default()
}

/// The start of a headline, with the tag that a range chose.
pub(super) fn describe_added(workspace: &Workspace, name: &str) -> Result<String> {
    let catalog = workspace.catalog()?;
    let source = catalog.sources.iter().find(|source| source.name == name);
    Ok(match source.and_then(|it| it.pin.as_ref()?.tag.as_ref()) {
        Some(tag) => format!("Added the source `{name}` at {tag}"),
        None => format!("Added the source `{name}`"),
    })
}

fn describe_offer(packages: &[Package]) -> String {
    let packages: Vec<&str> = packages.iter().map(|package| &*package.name).collect();
    let example = match packages.as_slice() {
        [] => return "with no package yet".into(),
        [only] => *only,
        _ => "PACKAGE",
    };
    let names = text::clip(&packages.join(", "), 300);
    format!("which offers {names}. Next: `orchex install {example}`")
}

/// The packages that a source offers. It is an error if the source is no catalog at all.
pub(super) fn offered_by(workspace: &Workspace, name: &str) -> Result<Vec<Package>> {
    let catalog = workspace.catalog()?;
    let Some(source) = catalog.sources.iter().find(|source| source.name == name) else {
        return Ok(Vec::new());
    };
    let packages = catalog.offered_by(source)?;
    let has_plugins = !source.plugins(&workspace.reader)?.is_empty();
    if packages.is_empty() && !has_plugins && !has_catalog_layout(source) {
        let message = format!(
            "`{}` is no catalog: it has no packages/, facets/ or .apm/, no marketplace or plugin, \
             and no SKILL.md outside tests and templates",
            source.tree.show("").trim_end_matches('/')
        );
        let help = match source.skills(&workspace.reader)?.passed_over.first() {
            Some(folder) => {
                format!("to take `{folder}` all the same, end the address in that path")
            }
            None => "check the address and its ref".into(),
        };
        bail!(Diagnostic::new(Code::Invalid, message).help(help));
    }
    Ok(packages)
}

fn has_catalog_layout(source: &Source) -> bool {
    let root = source.tree.root();
    root.is_some_and(|root| is_catalog(root) || root.join("packages").is_dir())
}

/// Removes a source, and returns the headline.
pub fn remove(workspace: &mut Workspace, name: &str) -> Result<String> {
    workspace.require_setup()?;
    refuse_brought(workspace, name)?;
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
    for listed in workspace.intent.lists_mut() {
        listed.retain(|id| !packages.contains(&id.name));
    }
    workspace.intent.sources.remove(name);

    Ok(if packages.is_empty() {
        format!("Removed the source `{name}`.")
    } else {
        format!("Removed the source `{name}`, which cannot be read, and uninstalled {listed}.")
    })
}

fn refuse_brought(workspace: &Workspace, name: &str) -> Result<()> {
    if let Some(pin) = workspace.pins().get(name)
        && !pin.brought_by.is_empty()
        && !workspace.intent.sources.contains_key(name)
    {
        let message = format!("`{name}` is brought by {}", pin.brought_by.join(", "));
        let packages = pin.brought_by.join(" ");
        let help = format!("it goes when you run `orchex uninstall {packages}`");
        bail!(Diagnostic::new(Code::Conflict, message).help(help));
    }
    Ok(())
}

pub(super) fn require_known(workspace: &Workspace, name: &str) -> Result<()> {
    let sources = &workspace.intent.sources;
    if !sources.contains_key(name) {
        bail!(Diagnostic::unknown("source", name, sources.keys()));
    }
    Ok(())
}
