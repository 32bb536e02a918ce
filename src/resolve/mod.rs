//! The installed packages and their config, read so that one broken part leaves the rest working.

pub mod config;

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Instant;

use serde::de::DeserializeOwned;

use crate::base::diagnostic::{Diagnostic, Diagnostics};
use crate::guard::own::GuardSet;
use crate::model::ids::PackageId;
use crate::project::lock::Pin;

use crate::base::disk::Reader;
use crate::base::lenient::List;

use crate::catalog::Catalog;
use crate::catalog::package::Package;
use crate::project::Project;
use crate::project::intent::Intent;
use crate::project::lock::Lock;
use crate::resolve::config::Config;
use crate::source::{self, Access, OpenSources, Opener, Source};

pub struct Resolved {
    /// Where the agent works.
    pub project: Project,
    /// Where these packages are installed: the same, or the user tier.
    pub tier: Project,
    pub reader: Arc<Reader>,
    pub catalog: Catalog,
    /// Installed, each after its dependencies.
    pub packages: Vec<Package>,
    /// The packages that could not be loaded.
    pub off: Vec<String>,
    pub started: Instant,
    pub intent: Intent,
    guards: OnceCell<GuardSet>,
    /// The first fault that leaves a source or a package out.
    fault: Option<Diagnostic>,
    configs: RefCell<BTreeMap<String, Arc<Config>>>,
    problems: Diagnostics,
}

/// What is to be resolved: an intent, which a command may have edited, and how far to go for its sources.
pub struct Request<'a> {
    pub project: &'a Project,
    pub intent: &'a Intent,
    pub pins: &'a BTreeMap<String, Pin>,
    /// The source that each package came from last time.
    pub chosen: &'a BTreeMap<String, String>,
    pub access: Access,
    pub reader: &'a Arc<Reader>,
    pub opened: &'a OpenSources,
}

impl Request<'_> {
    fn open(&self) -> (Catalog, Vec<anyhow::Error>) {
        let opener = Opener {
            project: self.project,
            pins: self.pins,
            access: self.access,
            reader: self.reader,
            opened: self.opened,
        };
        let (sources, unopened) = opener.open_each(self.intent);
        (
            Catalog::new(sources, self.chosen.clone(), self.reader),
            unopened,
        )
    }

    /// What is on offer, whether or not the installed packages can be loaded.
    pub fn catalog(&self) -> anyhow::Result<Catalog> {
        let (catalog, unopened) = self.open();
        unopened.into_iter().next().map_or(Ok(catalog), Err)
    }
}

impl Resolved {
    pub fn load(project: Project) -> Self {
        match Intent::load(&project, &Reader::default()) {
            Ok(loaded) => Self::of(project, loaded.unwrap_or_default().0),
            Err(error) => {
                let builtin = lock(&project)
                    .packages
                    .into_iter()
                    .filter(|(_, source)| source == source::BUILTIN);
                let installed_packages =
                    List(builtin.map(|(name, _)| PackageId::named(&name)).collect());
                let resolved = Self::of(
                    project,
                    Intent {
                        installed_packages,
                        ..Intent::default()
                    },
                );
                resolved.problem(format!(
                    "{error:#}. Until then only the built-in packages' hooks run, with their defaults"
                ));
                resolved
            }
        }
    }

    fn of(project: Project, intent: Intent) -> Self {
        let lock = if intent.sources.is_empty() {
            Lock::default()
        } else {
            lock(&project)
        };
        Self::new(&Request {
            project: &project,
            intent: &intent,
            pins: &lock.sources,
            chosen: &lock.packages,
            access: Access::Cached,
            reader: &Arc::default(),
            opened: &OpenSources::default(),
        })
    }

    /// Never fails: what cannot be loaded is left out, and is a problem.
    pub fn new(request: &Request) -> Self {
        let (started, problems) = (Instant::now(), Diagnostics::default());
        let (catalog, unopened) = request.open();
        let (mut packages, mut unloaded) =
            catalog.closure_of_the_sound(&request.intent.installed_packages);
        // Listing a git source's package by hand is not yet consent to its code.
        let unagreed = packages.extract_if(.., |package| {
            request.access == Access::Cached
                && package.source.pin.is_some()
                && request.chosen.get(&package.name) != Some(&package.source.name)
        });
        unloaded.extend(unagreed.map(|package| {
            (
                PackageId::named(&package.name),
                anyhow::anyhow!("run `orchex sync` to finish installing"),
            )
        }));
        let off: Vec<String> = unloaded.iter().map(|(id, _)| id.to_string()).collect();
        let fault = unopened
            .into_iter()
            .chain(unloaded.into_iter().map(|(_, cause)| cause))
            .next()
            .map(Diagnostic::from);
        if let Some(cause) = &fault
            && !off.is_empty()
        {
            problems.add(
                cause
                    .clone()
                    .during(format!("the hooks of {} are off", off.join(", "))),
            );
        }
        Self {
            project: request.project.clone(),
            tier: request.project.clone(),
            reader: request.reader.clone(),
            catalog,
            packages,
            off,
            started,
            intent: request.intent.clone(),
            guards: OnceCell::new(),
            fault,
            configs: RefCell::default(),
            problems,
        }
    }

    /// For a command that writes: it stops at the first fault, where a hook reports it and goes on.
    pub fn strict(self) -> anyhow::Result<Self> {
        match &self.fault {
            Some(fault) => Err(fault.clone().into()),
            None => Ok(self),
        }
    }

    pub fn package(&self, name: &str) -> Option<&Package> {
        self.packages.iter().find(|package| package.name == name)
    }

    /// The layers of an installed package's config that are committed, and so may shape what is installed.
    pub fn committed_config(&self, package: &Package) -> anyhow::Result<Config> {
        Config::committed(package, &self.intent, &self.reader)
    }

    /// The guards that users wrote, read on first use.
    pub fn guards(&self) -> &GuardSet {
        self.guards
            .get_or_init(|| GuardSet::load(&self.project, &self.reader))
    }

    /// The same project with other guards, to try them before they are saved.
    pub fn with_guards(self, guards: GuardSet) -> Self {
        Self {
            guards: guards.into(),
            ..self
        }
    }

    /// The user tier's packages, at work in `project`.
    pub fn of_user_tier(project: Project) -> anyhow::Result<Self> {
        let resolved = Self::load(Project::user_tier()?);
        Ok(Self {
            project: project.keeping_state_in(&resolved.tier),
            ..resolved
        })
    }

    pub fn enabled(&self) -> impl Iterator<Item = &Package> {
        self.packages
            .iter()
            .filter(|package| !self.intent.is_disabled(&package.name))
    }

    pub fn is_enabled(&self, name: &str) -> bool {
        self.enabled().any(|package| package.name == name)
    }

    /// All three layers. One that is broken is reported and left out.
    pub fn config<T: DeserializeOwned + Default>(&self, package: &str) -> T {
        self.layers(package).typed(|problem| self.problem(problem))
    }

    /// Overrides that look mistyped, and so do nothing.
    pub fn suspect_overrides(&self, package: &str) -> Vec<Diagnostic> {
        self.layers(package).suspect_overrides()
    }

    fn layers(&self, package: &str) -> Arc<Config> {
        self.configs
            .borrow_mut()
            .entry(package.into())
            .or_insert_with(|| Arc::new(self.read_config(package)))
            .clone()
    }

    fn read_config(&self, name: &str) -> Config {
        let mut config = Config::default();
        // Another catalog may use a built-in hook without our package, or with fewer keys. Ours then gives the defaults.
        let installed = self.packages.iter().find(|package| package.name == name);
        let is_foreign = installed.is_none_or(|package| package.source.name != source::BUILTIN);
        let ours = is_foreign
            .then(|| {
                Package::load(&Arc::new(Source::builtin()), name, &self.reader)
                    .ok()
                    .flatten()
            })
            .flatten();
        let mut errors: Vec<_> = ours
            .iter()
            .chain(installed)
            .filter_map(|package| config.add_package(package, &self.reader).err())
            .collect();
        errors.extend(config.add_project(name, &self.intent).err());
        errors.extend(config.add_local(&self.tier, &self.reader));
        for error in &errors {
            self.problem(format!("{error:#}. That config layer is left out"));
        }
        config
    }

    /// Something that is off, for the user.
    pub fn problem(&self, problem: impl Into<Diagnostic>) {
        self.problems.add(problem.into());
    }

    pub fn take_problems(&self) -> Vec<Diagnostic> {
        self.problems.take()
    }
}

fn lock(project: &Project) -> Lock {
    Lock::load(project, &Reader::default())
        .ok()
        .flatten()
        .unwrap_or_default()
}
