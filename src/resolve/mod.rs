//! The one loader: from an intent, a lock and sources to packages, config, guards and problems.
//!
//! One broken part leaves the rest working. A hook reports the problems and goes on, and a command
//! that writes calls `strict`.

pub mod config;
mod fallback;
pub mod hook_ids;
mod matchers;
mod members;

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Instant;

use anyhow::{Result, bail};
use serde::de::DeserializeOwned;

use crate::base::diagnostic::{Code, Diagnostic, Diagnostics};
use crate::base::disk::Reader;
use crate::catalog::package::Package;
use crate::catalog::{Catalog, Unloaded};
use crate::guard::own::GuardSet;
use crate::model::ids::PackageId;
use crate::model::item::Scope;
use crate::project::Project;
use crate::project::intent::Intent;
use crate::project::lock::{Lock, Pin};
use crate::project::salvage::LockHead;
use crate::source::{self, Access, OpenSources, Opener, Source};
use config::Config;
use fallback::Fallback;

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
    lock: OnceCell<Arc<Lock>>,
    guards: OnceCell<GuardSet>,
    /// The first fault that leaves a source or a package out.
    fault: Option<Diagnostic>,
    configs: RefCell<BTreeMap<String, Arc<Config>>>,
    problems: Diagnostics,
}

/// An intent, which a command may have edited, and how far to go for its sources.
pub struct Request<'a> {
    pub project: &'a Project,
    pub intent: &'a Intent,
    pub pins: &'a BTreeMap<String, Pin>,
    /// The source that each package came from last time.
    pub chosen: &'a BTreeMap<String, String>,
    /// The whole lock, if the caller has read it already.
    pub lock: Option<&'a Arc<Lock>>,
    pub access: Access,
    pub reader: &'a Arc<Reader>,
    pub opened: &'a OpenSources,
}

impl Request<'_> {
    /// The catalog of the sources that can be opened, and what is wrong with the first that cannot.
    fn open(&self) -> (Catalog, Option<Diagnostic>) {
        let opener = Opener {
            project: self.project,
            pins: self.pins,
            access: self.access,
            reader: self.reader,
            opened: self.opened,
        };
        Catalog::open(&opener, self.intent, self.chosen, self.reader)
    }

    /// What is on offer, whether or not the installed packages can be loaded.
    pub fn catalog(&self) -> Result<Catalog> {
        match self.open() {
            (catalog, None) => Ok(catalog),
            (_, Some(fault)) => bail!(fault),
        }
    }

    /// A package that cannot be loaded may depend on built-in ones, such as the one that enforces
    /// its guards. The lock knows them, and they need no source.
    fn add_locked_builtins(&self, catalog: &Catalog, packages: &mut Vec<Package>) {
        let builtins = self.chosen.iter().filter(|(_, it)| *it == source::BUILTIN);
        let ids = builtins.map(|(name, source)| PackageId::from_source(source, name));
        for package in catalog.load_each(&ids.collect::<Vec<_>>()).packages {
            if packages.iter().all(|known| known.name != package.name) {
                packages.push(package);
            }
        }
    }

    /// Listing a git source's package by hand is not yet consent to run its code in a hook.
    fn lacks_consent(&self, package: &Package) -> bool {
        self.access == Access::Cached
            && package.source.pin.is_some()
            && self.chosen.get(&package.name) != Some(&package.source.name)
    }
}

impl Resolved {
    /// The project as it is on disk, without git or the network.
    pub fn load(project: Project) -> Self {
        let (intent, problem) = match Intent::load(&project, &Reader::default()) {
            Ok(Some((intent, _))) => (intent, None),
            Ok(None) => (Intent::default(), None),
            Err(error) => {
                let fallback = Fallback::new(&project, error.into());
                (fallback.intent, Some(fallback.problem))
            }
        };
        let lock = if intent.sources.is_empty() {
            LockHead::default()
        } else {
            LockHead::read(&project)
        };

        let resolved = Self::new(&Request {
            project: &project,
            intent: &intent,
            pins: &lock.sources,
            chosen: &lock.packages,
            lock: None,
            access: Access::Cached,
            reader: &Arc::default(),
            opened: &OpenSources::default(),
        });
        if let Some(problem) = problem {
            resolved.problem(problem);
        }
        Self {
            project,
            ..resolved
        }
    }

    /// Never fails: what cannot be loaded is left out, and is a problem.
    pub fn new(request: &Request) -> Self {
        let started = Instant::now();
        if request.access != Access::Cached
            && let Some(record) = request.project.sync_record()
        {
            // The stat cache must not let a sync stop early while this record is gone.
            _ = request.reader.stat(&record);
        }
        let (catalog, source_fault) = request.open();
        let loaded = catalog.load_each(&request.intent.all_listed());

        let mut packages = Vec::new();
        let mut unloaded = loaded.unloaded;
        for package in loaded.packages {
            if request.lacks_consent(&package) {
                unloaded.push(Unloaded {
                    id: PackageId::named(&package.name),
                    cause: Diagnostic::new(Code::Refused, "run `orchex sync` to finish installing"),
                });
            } else {
                packages.push(package);
            }
        }

        if request.access == Access::Cached && !unloaded.is_empty() {
            request.add_locked_builtins(&catalog, &mut packages);
        }

        matchers::follow(&mut packages, &request.intent.renames, request.reader);

        let off: Vec<String> = unloaded.iter().map(|it| it.id.to_string()).collect();
        let fault = source_fault.or_else(|| Some(unloaded.first()?.cause.clone()));
        let problems = Diagnostics::default();
        if let Some(cause) = &fault
            && !off.is_empty()
        {
            let effect = format!("the hooks of {} are off", off.join(", "));
            problems.add(cause.clone().during(effect));
        }

        if request.access != Access::Cached && fault.is_none() {
            for stray in hook_ids::strays(request.intent, &packages) {
                request.reader.warn(stray);
            }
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
            lock: request
                .lock
                .cloned()
                .map(OnceCell::from)
                .unwrap_or_default(),
            guards: OnceCell::new(),
            fault,
            configs: RefCell::default(),
            problems,
        }
    }

    /// Stops at the first source or package that could not be loaded.
    pub fn strict(self) -> Result<Self> {
        match &self.fault {
            Some(fault) => bail!(fault.clone()),
            None => Ok(self),
        }
    }

    /// Whose harness the root's is.
    pub fn root_scope(&self) -> Scope {
        if self.project.is_user_tier() {
            Scope::User
        } else {
            Scope::Project
        }
    }

    pub fn package(&self, name: &str) -> Option<&Package> {
        self.packages.iter().find(|package| package.name == name)
    }

    /// The layers of a package's config that are committed, and so may shape what is installed.
    pub fn committed_config(&self, package: &Package) -> Result<Config> {
        Config::committed(package, &self.intent, &self.reader)
    }

    /// What orchex has written in this tier, read on first use. It is empty where there is no lock.
    pub fn lock(&self) -> Result<&Lock> {
        if let Some(lock) = self.lock.get() {
            return Ok(lock);
        }
        let lock = Lock::load(&self.tier, &self.reader)?.unwrap_or_default();
        Ok(self.lock.get_or_init(|| lock.into()))
    }

    /// The guards that users wrote, read on first use.
    pub fn guards(&self) -> &GuardSet {
        self.guards
            .get_or_init(|| GuardSet::load(&self.tier, &self.intent, &self.reader))
    }

    /// The same project with other guards, to try them before they are saved.
    pub fn with_guards(self, guards: GuardSet) -> Self {
        Self {
            guards: guards.into(),
            ..self
        }
    }

    /// The user tier's packages, at work in `project`.
    pub fn at_work_in(self, project: Project) -> Self {
        Self {
            project: project.keeping_state_in(&self.tier),
            ..self
        }
    }

    /// Fetches the pinned commits that the cache lacks, unattended, and loads the project again.
    pub fn with_sources_fetched(self) -> Self {
        if self.fault.is_none() {
            return self;
        }
        let pins = LockHead::read(&self.tier).sources;
        let mut lacking = self.intent.clone();
        lacking.sources.extend(source::brought_specs(&pins));
        lacking.sources.retain(|name, _| {
            let folder = pins.get(name).map(source::pinned_folder);
            matches!(folder, Some(Ok(folder)) if !folder.is_dir())
        });
        if lacking.sources.is_empty() {
            return self;
        }

        let opener = Opener {
            project: &self.tier,
            pins: &pins,
            access: Access::Unattended,
            reader: &self.reader,
            opened: &OpenSources::default(),
        };
        // Where this fails, the new load says which hooks are off, and `sync --hook` says why.
        opener.open_each(&lacking);
        Self::load(self.tier)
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
        let leave_out = |error: anyhow::Error| {
            self.problem(Diagnostic::from(error).consequence("That config layer is left out"));
        };

        // Another catalog may use a built-in hook without the built-in package, or with fewer keys.
        // The built-in package then gives the defaults.
        let installed = self.package(name);
        if installed.is_none_or(|package| package.source.name != source::BUILTIN)
            && let Ok(Some(builtin)) =
                Package::load(&Arc::new(Source::builtin()), name, &self.reader)
        {
            config
                .add_package(&builtin, &self.reader)
                .unwrap_or_else(leave_out);
        }
        if let Some(package) = installed {
            config
                .add_package(package, &self.reader)
                .unwrap_or_else(leave_out);
        }
        config
            .add_project(name, &self.intent)
            .unwrap_or_else(leave_out);
        for error in config.add_local(&self.tier, &self.reader) {
            leave_out(error);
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
