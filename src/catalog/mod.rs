//! The packages that a project's sources offer, read only when asked for.

pub mod composition;
pub mod facets;
pub mod manifest;
pub mod marketplace;
pub mod package;
pub mod plugin;
pub mod presets;

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, bail};

use crate::base::diagnostic::Diagnostic;
use crate::base::disk::Reader;
use crate::base::{path, text};
use crate::model::ids::PackageId;
use crate::project::INTENT;
use crate::source::Source;
use marketplace::{Entry, Place};
use package::{Package, Plugin};

/// The Python tool's later names for packages, with ours.
const ALIASES: [(&str, &[&str]); 2] = [
    ("audit", &["cli-logging", "route-audit"]),
    ("git-workflow", &["issue-workflow"]),
];

pub struct Catalog {
    pub sources: Vec<Arc<Source>>,
    pub reader: Arc<Reader>,
    /// The source that each package came from last time: a namesake that turns up later does not displace it.
    chosen: BTreeMap<String, String>,
    plugins: RefCell<BTreeMap<String, Arc<Vec<Entry>>>>,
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
            plugins: RefCell::default(),
        }
    }

    pub fn offered_by(&self, source: &Arc<Source>) -> Result<Vec<Package>> {
        let mut names = source.tree.folders("packages", &self.reader)?;
        for entry in self.plugins(source)?.iter().filter(|entry| !entry.is_part) {
            names.extend((!names.contains(&entry.name)).then(|| entry.name.clone()));
        }
        names
            .iter()
            .filter_map(|name| self.load(source, name).transpose())
            .collect()
    }

    fn plugins(&self, source: &Source) -> Result<Arc<Vec<Entry>>> {
        if let Some(entries) = self.plugins.borrow().get(&source.name) {
            return Ok(entries.clone());
        }
        let entries = Arc::new(marketplace::entries(source, &self.reader)?);
        self.plugins
            .borrow_mut()
            .insert(source.name.clone(), entries.clone());
        Ok(entries)
    }

    fn load(&self, source: &Arc<Source>, name: &str) -> Result<Option<Package>> {
        if let Some(package) = Package::load(source, name, &self.reader)? {
            return Ok(Some(package));
        }
        // Once a remote plugin is a source of its own, that source offers it.
        let has_own_source = self
            .sources
            .iter()
            .any(|own| own.name == name && own.plugin.is_some());
        let entries = self.plugins(source)?;
        let entry = entries.iter().find(|entry| {
            entry.name == name && !(has_own_source && matches!(entry.place, Place::Remote(_)))
        });
        entry
            .map(|entry| plugin::load(source, entry, &self.reader))
            .transpose()
    }

    pub fn offered(&self) -> Result<Vec<Package>> {
        let each = self.sources.iter().map(|source| self.offered_by(source));
        Ok(each
            .collect::<Result<Vec<_>>>()?
            .into_iter()
            .flatten()
            .collect())
    }

    /// What `PACKAGE` or `SOURCE/PACKAGE` stands for: one package, or several for an alias.
    /// Among namesakes, the one that is installed wins, and then the one beside the package that `needs` it.
    pub fn find(&self, id: &PackageId, needs: Option<&Package>) -> Result<Vec<Package>> {
        let (wanted, name) = (id.source.as_deref(), id.name.as_str());
        wanted
            .into_iter()
            .chain([name])
            .try_for_each(path::check_name)?;
        let mut found = Vec::new();
        for source in self
            .sources
            .iter()
            .filter(|source| wanted.is_none_or(|wanted| source.name == wanted))
        {
            found.extend(self.load(source, name)?);
        }
        for favoured in [
            self.chosen.get(name),
            needs.map(|package| &package.source.name),
        ]
        .into_iter()
        .flatten()
        {
            if found.iter().any(|package| package.source.name == *favoured) {
                found.retain(|package| package.source.name == *favoured);
            }
        }
        if found.len() > 1 {
            let ids: Vec<String> = found
                .iter()
                .map(|package| package.id().to_string())
                .collect();
            bail!(
                "several sources offer `{name}`; choose one: {}",
                ids.join(", ")
            );
        }
        if let (true, Some((_, ours))) = (
            found.is_empty(),
            ALIASES.iter().find(|(alias, _)| *alias == name),
        ) {
            let each = ours
                .iter()
                .map(|name| self.find(&PackageId::named(name), needs))
                .collect::<Result<Vec<_>>>();
            found.extend(each.into_iter().flatten().flatten());
        }
        if found.is_empty() {
            let spelt = |package: &Package| {
                if wanted.is_some() {
                    package.id().to_string()
                } else {
                    package.name.clone()
                }
            };
            return Err(Diagnostic::unknown(
                "package",
                &id.to_string(),
                self.offered()?.iter().map(spelt),
            )
            .into());
        }
        Ok(found)
    }

    /// These packages and all that they depend on, each after its dependencies.
    pub fn with_dependencies(&self, ids: &[PackageId]) -> Result<Vec<Package>> {
        let (ordered, failed) = self.closure_of_the_sound(ids);
        failed
            .into_iter()
            .next()
            .map_or(Ok(ordered), |(_, error)| Err(error))
    }

    /// The same, carrying on past each id that fails.
    pub fn closure_of_the_sound(
        &self,
        ids: &[PackageId],
    ) -> (Vec<Package>, Vec<(PackageId, anyhow::Error)>) {
        let (mut ordered, mut failed): (Vec<Package>, _) = (Vec::new(), Vec::new());
        let mut ids: Vec<&PackageId> = ids.iter().collect();
        // A choice of source comes first, so that it also holds where the package is a dependency.
        ids.sort_by_cached_key(|id| (id.source.is_none(), id.to_string()));
        for id in ids {
            if !ordered
                .iter()
                .any(|done| PackageId::named(&done.name) == *id)
            {
                let found = self
                    .find(id, None)
                    .with_context(|| format!("{INTENT} lists `{id}`"));
                let visited = found.and_then(|found| {
                    found
                        .into_iter()
                        .try_for_each(|package| self.visit(package, &mut Vec::new(), &mut ordered))
                });
                failed.extend(visited.err().map(|error| (id.clone(), error)));
            }
        }
        (ordered, failed)
    }

    fn visit(
        &self,
        package: Package,
        chain: &mut Vec<String>,
        ordered: &mut Vec<Package>,
    ) -> Result<()> {
        if let Some(twin) = ordered.iter().find(|done| done.name == package.name) {
            if twin.source.name != package.source.name {
                bail!(
                    "`{}` and `{}` share a name and cannot both be installed; uninstall one",
                    twin.id(),
                    package.id()
                );
            }
            return Ok(());
        }
        match &package.plugin {
            Some(Plugin {
                obstacle: Some(why),
                ..
            }) => {
                bail!("the plugin `{}` cannot be installed: {why}", package.name)
            }
            Some(Plugin {
                remote: Some(_), ..
            }) => {
                bail!(
                    "the plugin `{0}` is not fetched yet; run `orchex install {0}`",
                    package.name
                )
            }
            _ => {}
        }
        chain.push(package.name.clone());
        for id in package.manifest.depends.iter() {
            let at = || {
                format!(
                    "{}: `{}` depends on `{id}`",
                    package.location(&["depends", &id.to_string()]),
                    package.name
                )
            };
            if chain.contains(&id.to_string()) || chain.len() > crate::base::disk::NESTING_LIMIT {
                return Err(anyhow!(
                    "dependency cycle: {} -> {id}; remove one of these",
                    chain.join(" -> ")
                )
                .context(at()));
            }
            if !ordered
                .iter()
                .any(|done| PackageId::named(&done.name) == *id)
            {
                for dependency in self.find(id, Some(&package)).with_context(at)? {
                    self.visit(dependency, chain, ordered)?;
                }
            }
        }
        chain.pop();
        ordered.push(package);
        Ok(())
    }
}
