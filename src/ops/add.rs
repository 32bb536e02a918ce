//! Adds a source and installs from it, in one step.

use anyhow::{Result, bail};

use super::pins::{self, Update};
use super::workspace::Workspace;
use super::{install, sources};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::path::RelPath;
use crate::base::text;
use crate::catalog::Catalog;
use crate::model::ids::PackageId;
use crate::project::intent::SourceSpec;
use crate::source::{self, spec};

pub struct Wanted<'a> {
    pub address: &'a str,
    pub names: &'a [String],
    pub scope: Option<&'a RelPath>,
}

/// A package that the user can choose.
pub struct Choice {
    pub name: String,
    pub description: String,
}

/// The source that an address stands for, once it is in the intent.
struct Entered {
    name: String,
    /// What that changed, if anything.
    news: Option<String>,
}

/// Returns the headline.
pub fn add(workspace: &mut Workspace, wanted: &Wanted) -> Result<String> {
    let (spec, package) = locate(workspace, wanted.address)?;
    let source = enter(workspace, spec)?;
    let names = match (wanted.names, package) {
        ([], Some(package)) => vec![package],
        ([], None) => vec![only_package(workspace, &source.name)?],
        (names, _) => names.to_vec(),
    };

    let catalog = workspace.catalog()?;
    let mut ids = Vec::new();
    for name in &names {
        ids.push(identify(workspace, &catalog, &source, name)?);
    }
    let mut lines = Vec::from_iter(source.news);
    lines.extend(ids.iter().filter_map(|id| displacement(workspace, id)));
    lines.push(install::add_in(workspace, wanted.scope, &ids)?);
    lines.retain(|line| !line.is_empty());
    Ok(lines.join("\n"))
}

/// What an address leaves to choose. The workspace is used up, since its intent is changed on the way.
pub fn choices(mut workspace: Workspace, address: &str) -> Result<Vec<Choice>> {
    let (spec, None) = locate(&mut workspace, address)? else {
        return Ok(Vec::new());
    };
    let source = enter(&mut workspace, spec)?;
    offer(&workspace, &source.name)
}

/// The source at an address. The folder of a package stands for its catalog and its name, since
/// alone it would be read as a plain repository, without its manifest and facets.
fn locate(workspace: &mut Workspace, address: &str) -> Result<(SourceSpec, Option<String>)> {
    let spec = sources::parse(workspace, address, None, None)?;
    if let Some((catalog, name)) = spec::catalog_around(&spec)
        && sources::has_file(workspace, &spec, "manifest.json")?
    {
        return Ok((catalog, Some(name)));
    }
    Ok((spec, None))
}

fn enter(workspace: &mut Workspace, spec: SourceSpec) -> Result<Entered> {
    adopt_brought(workspace, &spec);
    let mut known = workspace.intent.sources.iter().filter(|(_, old)| {
        old.via.is_none() && spec::is_same_place(&workspace.project, old, &spec)
    });
    // One repository may be there twice, at two refs.
    let exact = known
        .clone()
        .find(|(_, old)| old.reference == spec.reference);
    if let Some((name, _)) = exact.or(known.next()) {
        let name = name.clone();
        let news = follow(workspace, &name, spec)?;
        return Ok(Entered { name, news });
    }

    let name = sources::free_name(workspace, &spec)?;
    workspace.intent.sources.insert(name.clone(), spec);
    let news = Some(format!("{}.", sources::describe_added(workspace, &name)?));
    Ok(Entered { name, news })
}

/// Where only a package has brought this repository so far, it becomes the project's own, at the
/// same pin. A second source would offer every package twice.
fn adopt_brought(workspace: &mut Workspace, spec: &SourceSpec) {
    let is_meant = |old: &SourceSpec| spec::is_same_place(&workspace.project, old, spec);
    if workspace.intent.sources.values().any(is_meant) {
        return;
    }
    let mut brought = source::brought_specs(workspace.pins()).into_iter();
    if let Some((name, old)) = brought.find(|(_, old)| is_meant(old)) {
        workspace.intent.sources.entry(name).or_insert(old);
    }
}

/// Moves a source to the ref that the address names. With no ref or the same one, its pin holds.
fn follow(workspace: &mut Workspace, name: &str, new: SourceSpec) -> Result<Option<String>> {
    let Some(old) = workspace.intent.sources.get_mut(name) else {
        return Ok(None);
    };
    if new.reference.is_none() || new.reference == old.reference {
        return Ok(None);
    }
    if old.dir.take().is_some() {
        old.url = new.url;
    }
    let update = Update {
        source: Some(name),
        reference: new.reference.as_deref(),
    };
    pins::update(workspace, update).map(Some)
}

fn offer(workspace: &Workspace, source: &str) -> Result<Vec<Choice>> {
    let mut choices = Vec::new();
    for package in sources::offered_by(workspace, source)? {
        choices.push(Choice {
            name: package.name,
            description: package.manifest.description,
        });
    }
    for name in workspace.intent.sources.keys() {
        if has_own_source(workspace, source, name) {
            choices.push(Choice {
                name: name.clone(),
                description: "Installed".into(),
            });
        }
    }
    Ok(choices)
}

/// A marketplace stops offering a plugin once that is a source of its own.
fn has_own_source(workspace: &Workspace, market: &str, plugin: &str) -> bool {
    let own = workspace.intent.sources.get(plugin);
    own.is_some_and(|own| own.plugin.is_some() && own.via.as_deref() == Some(market))
}

fn only_package(workspace: &Workspace, source: &str) -> Result<String> {
    let choices = offer(workspace, source)?;
    let names: Vec<&str> = choices.iter().map(|choice| &*choice.name).collect();
    match names.as_slice() {
        [only] => Ok((*only).into()),
        [] => {
            let fault = Diagnostic::new(Code::Missing, format!("`{source}` offers no package"));
            bail!(fault.help("to use only its facets, run `orchex source add ADDRESS`"))
        }
        [first, ..] => {
            let count = text::count(names.len(), "package");
            let message = format!("`{source}` offers {count}: {}", names.join(", "));
            let help = format!("name the ones you want, as in `orchex add ADDRESS {first}`");
            bail!(Diagnostic::new(Code::Ambiguous, message).help(help))
        }
    }
}

/// The id of a package of this source. It names the source only where another has that name too.
fn identify(
    workspace: &Workspace,
    catalog: &Catalog,
    source: &Entered,
    name: &str,
) -> Result<PackageId> {
    let name = name
        .strip_prefix(&format!("{}/", source.name))
        .unwrap_or(name);
    let whole = PackageId::from_source(&source.name, name);
    if has_own_source(workspace, &source.name, name) {
        return Ok(whole);
    }
    if let Err(error) = catalog.find(&whole, None) {
        let fault = Diagnostic::from(error);
        if fault.code != Code::Unknown {
            bail!(fault);
        }
        bail!(unknown_name(workspace, source, name)?);
    }

    let short = PackageId::named(name);
    let is_enough = catalog
        .find(&short, None)
        .is_ok_and(|found| found.iter().all(|it| it.source.name == source.name));
    Ok(if is_enough { short } else { whole })
}

fn unknown_name(workspace: &Workspace, source: &Entered, name: &str) -> Result<Diagnostic> {
    let choices = offer(workspace, &source.name)?;
    let mut known: Vec<String> = choices.into_iter().map(|choice| choice.name).collect();
    for package in sources::offered_by(workspace, &source.name)? {
        known.extend(package.installable_names());
    }

    let from = &source.name;
    let attempt = if source.news.is_none() && workspace.pins().contains_key(from) {
        format!("source `{from}`, as pinned until `orchex update {from}`")
    } else {
        format!("source `{from}`")
    };
    Ok(Diagnostic::unknown("package", name, known).during(attempt))
}

/// Says so where the package takes the place of another source's.
fn displacement(workspace: &Workspace, id: &PackageId) -> Option<String> {
    let old = workspace.recorded.lock.as_ref()?.packages.get(&id.name)?;
    let new = id.source.as_ref()?;
    if old == new || has_own_source(workspace, new, &id.name) {
        return None;
    }
    Some(format!("`{id}` takes the place of `{old}/{}`.", id.name))
}
