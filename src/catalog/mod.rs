//! The packages that a project's sources offer, read only when asked for.

mod aliases;
mod brought;
pub mod composition;
mod dependencies;
pub mod facets;
pub mod inherited;
pub mod manifest;
pub mod package;
pub mod plugin;
pub mod presets;
mod recognize;
mod successors;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex};

use anyhow::{Result, bail};

use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::disk::Reader;
use crate::base::parallel::locked;
use crate::base::path;
use crate::model::ids::PackageId;
use crate::source::marketplace::PluginHome;
use crate::source::{BUILTIN, Source};
pub use dependencies::Unloaded;
use manifest::GUARDRAILS;
use package::Package;
use plugin::one_skill::Skills;
pub use recognize::is_catalog;

pub struct Catalog {
    pub sources: Vec<Arc<Source>>,
    pub reader: Arc<Reader>,
    /// The source that each package came from last time. A package of the same name that turns up
    /// later in another source does not displace it.
    chosen: BTreeMap<String, String>,
    is_for_hook: bool,
    /// Read on first use. A source's name would not do as the key: its commit may still change.
    skills: Mutex<Vec<(Arc<Source>, Skills)>>,
}

#[derive(Default)]
pub struct Offer {
    pub packages: Vec<Package>,
    pub faults: Vec<Diagnostic>,
}

impl Catalog {
    pub fn new(
        sources: Vec<Arc<Source>>,
        chosen: BTreeMap<String, String>,
        reader: &Arc<Reader>,
    ) -> Self {
        Self {
            sources,
            reader: reader.clone(),
            chosen,
            is_for_hook: false,
            skills: Mutex::default(),
        }
    }

    /// Every package of every source. One that is broken is an error, and so are two of one source
    /// that replace the same name.
    pub fn offered(&self) -> Result<Vec<Package>> {
        let mut packages = Vec::new();
        for source in &self.sources {
            let offered = self.offered_by(source)?;
            successors::refuse_rivals(&offered)?;
            packages.extend(offered);
        }
        Ok(packages)
    }

    pub fn offered_by(&self, source: &Arc<Source>) -> Result<Vec<Package>> {
        self.names_in(source)?
            .iter()
            .filter_map(|name| self.load(source, name).transpose())
            .collect()
    }

    /// Every package that can be loaded, and what is wrong with the others.
    pub fn offer(&self) -> Offer {
        let skipped = |what: String, error: anyhow::Error| {
            Diagnostic::from(error).during(format!("skipped {what}"))
        };

        let mut offer = Offer::default();
        for source in &self.sources {
            let names = self.names_in(source).unwrap_or_else(|error| {
                let what = format!("the other packages of `{}`", source.name);
                offer.faults.push(skipped(what, error));
                Vec::new()
            });
            for name in names {
                match self.load(source, &name) {
                    Ok(package) => offer.packages.extend(package),
                    Err(error) => offer
                        .faults
                        .push(skipped(format!("the package `{name}`"), error)),
                }
            }
        }
        offer
    }

    fn names_in(&self, source: &Source) -> Result<Vec<String>> {
        let mut names = source.tree.folders("packages", &self.reader)?;
        let mut seen: BTreeSet<String> = names.iter().cloned().collect();
        for entry in source.plugins(&self.reader)? {
            if seen.insert(entry.name.clone()) {
                names.push(entry.name.clone());
            }
        }
        Ok(names)
    }

    fn load(&self, source: &Arc<Source>, name: &str) -> Result<Option<Package>> {
        if let Some(mut package) = Package::load(source, name, &self.reader)? {
            if !self.is_for_hook {
                package.read_listing()?;
            }
            return Ok(Some(package));
        }

        // Once a remote plugin is a source of its own, that source offers it.
        let has_own_source = self
            .sources
            .iter()
            .any(|own| own.name == name && own.plugin.is_some());
        for entry in source.plugins_named(name, &self.reader)? {
            let has_moved = has_own_source && matches!(entry.home, PluginHome::Remote(_));
            if !has_moved {
                let mut package = plugin::load(source, entry, &self.reader)?;
                self.add_dependencies(&mut package);
                return Ok(Some(package));
            }
        }
        Ok(None)
    }

    fn load_one_skill(&self, source: &Arc<Source>, name: &str) -> Result<Option<Package>> {
        let mut known = locked(&self.skills);
        if let Some((_, skills)) = known.iter().find(|(its, _)| Arc::ptr_eq(its, source)) {
            return skills.load(name, &self.reader);
        }
        let skills = Skills::of(source, &self.reader)?;
        let package = skills.load(name, &self.reader);
        known.push((source.clone(), skills));
        package
    }

    /// A plugin may ask for one of a marketplace that the project does not have.
    fn add_dependencies(&self, package: &mut Package) {
        let Some(plugin) = &mut package.plugin else {
            return;
        };
        for name in &plugin.dependencies {
            let is_listed = self.sources.iter().any(|source| {
                let listed = source.plugins_named(name, &self.reader);
                listed.is_ok_and(|entries| !entries.is_empty())
            });
            if is_listed {
                package.manifest.depends.0.push(PackageId::named(name));
            } else {
                let lost = format!("its dependency `{name}`; add the marketplace that has it");
                plugin.uncarried.push(lost);
            }
        }
    }

    /// What `PACKAGE` or `SOURCE/PACKAGE` stands for: one package, or several for an alias.
    ///
    /// Where several sources offer the name, the installed package wins, and then the one from the
    /// same source as `dependent`. A source that a package brings comes last. A name that is not
    /// on offer finds the package that replaces it.
    pub fn find(&self, id: &PackageId, dependent: Option<&Package>) -> Result<Vec<Package>> {
        let mut found = self.candidates(id)?;
        let chosen = self.chosen.get(&id.name);
        // The installed package under its new name goes before another source's of the old name,
        // and no other source can claim to have renamed it.
        let home = chosen.filter(|name| self.sources_for(id).any(|it| it.name == **name));
        match home {
            Some(home) if !found.iter().any(|it| it.source.name == *home) => {
                let successors = self.successors(&PackageId::from_source(home, &id.name));
                if !successors.is_empty() {
                    found = successors;
                }
            }
            None if found.is_empty() => found = self.successors(id),
            _ => {}
        }

        if let Some(source) = chosen {
            prefer_source(&mut found, source);
        }
        if let Some(dependent) = dependent {
            prefer_source(&mut found, &dependent.source.name);
        }
        if found.iter().any(|package| !package.source.is_brought()) {
            found.retain(|package| !package.source.is_brought());
        }

        if found.iter().any(|package| package.name != id.name) {
            successors::refuse_rivals(&found)?;
        }
        if found.len() > 1 {
            let ids: Vec<String> = found.iter().map(|it| it.id().to_string()).collect();
            let message = format!("several sources offer `{}`", id.name);
            let help = format!("choose one: {}", ids.join(", "));
            bail!(Diagnostic::new(Code::Ambiguous, message).help(help));
        }
        if found.is_empty() {
            // An alias whose packages are not all on offer is an unknown name like any other.
            found = self.find_alias(&id.name, dependent).unwrap_or_default();
        }
        if found.is_empty() && id.name == GUARDRAILS {
            found.extend(self.lent_guardrails(id, dependent.is_some())?);
        }
        if found.is_empty() {
            bail!(self.unknown_package(id));
        }
        Ok(found)
    }

    /// Guards need these hooks also where a catalog replaces the built-in one. The package's skills
    /// stay behind, since they are built from facets that such a project does not have.
    fn lent_guardrails(&self, id: &PackageId, is_dependency: bool) -> Result<Option<Package>> {
        let is_installed = self.chosen.get(GUARDRAILS).is_some_and(|it| it == BUILTIN);
        let is_meant = match &id.source {
            Some(source) => source == BUILTIN,
            None => is_dependency || is_installed,
        };
        if !is_meant {
            return Ok(None);
        }
        let mut package = Package::load(&Arc::new(Source::builtin()), GUARDRAILS, &self.reader)?;
        if let Some(package) = &mut package {
            package.listing = manifest::Listing::default().into();
        }
        Ok(package)
    }

    /// The package of this name in each source that the id allows.
    fn candidates(&self, id: &PackageId) -> Result<Vec<Package>> {
        if let Some(source) = &id.source {
            path::check_name(source)?;
        }
        path::check_name(&id.name)?;

        // The installed one would win, so a hook need not wait for a search of the other sources.
        let chosen = self.chosen.get(&id.name);
        if let Some(home) = self.sources_for(id).find(|it| Some(&it.name) == chosen) {
            let installed = match self.load(home, &id.name)? {
                Some(package) => Some(package),
                None => self.load_one_skill(home, &id.name)?,
            };
            if let Some(package) = installed {
                return Ok(vec![package]);
            }
        }

        let mut found = Vec::new();
        for source in self.sources_for(id) {
            found.extend(self.load(source, &id.name)?);
        }
        // A single skill never stands in the way of a package of its name.
        if found.is_empty() {
            for source in self.sources_for(id) {
                found.extend(self.load_one_skill(source, &id.name)?);
            }
        }
        Ok(found)
    }

    fn sources_for(&self, id: &PackageId) -> impl Iterator<Item = &Arc<Source>> {
        let sources = self.sources.iter();
        sources.filter(|source| id.source.as_ref().is_none_or(|name| *name == source.name))
    }

    fn find_alias(&self, alias: &str, dependent: Option<&Package>) -> Result<Vec<Package>> {
        let mut found = Vec::new();
        for name in aliases::packages_for(alias) {
            found.extend(self.find(&PackageId::named(name), dependent)?);
        }
        Ok(found)
    }

    fn unknown_package(&self, id: &PackageId) -> Diagnostic {
        let mut known = Vec::new();
        for package in self.offer().packages {
            for name in package.installable_names() {
                known.push(match id.source {
                    Some(_) => PackageId::from_source(&package.source.name, &name).to_string(),
                    None => name,
                });
            }
        }
        Diagnostic::unknown("package", &id.to_string(), known)
    }
}

/// Drops the packages of other sources, if this source has one.
fn prefer_source(packages: &mut Vec<Package>, source: &str) {
    if packages.iter().any(|package| package.source.name == source) {
        packages.retain(|package| package.source.name == source);
    }
}
