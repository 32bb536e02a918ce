//! The installed packages and their config, read so that one broken part leaves the rest working.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Instant;

use serde::de::DeserializeOwned;

use super::event::Event;
use super::handler::{Action, Handler};
use crate::base::disk::Reader;
use crate::base::lenient::List;
use crate::base::matcher::Matcher;
use crate::catalog::Catalog;
use crate::catalog::package::Package;
use crate::config::Config;
use crate::project::Project;
use crate::project::intent::Intent;
use crate::project::lock::Lock;
use crate::source::{self, Access, Opener, Source};

pub struct Harness {
    /// Where the agent works.
    pub project: Project,
    /// Where these packages are installed: the same, or the user tier.
    pub tier: Project,
    pub reader: Arc<Reader>,
    pub packages: Vec<Package>,
    /// The packages that could not be loaded.
    pub off: Vec<String>,
    pub started: Instant,
    intent: Intent,
    configs: RefCell<BTreeMap<String, Arc<Config>>>,
    problems: RefCell<Vec<String>>,
}

impl Harness {
    pub fn load(project: Project) -> Self {
        match Intent::load(&project, &Reader::default()) {
            Ok(loaded) => Self::of(project, loaded.unwrap_or_default().0),
            Err(error) => {
                let builtin = lock(&project).packages.into_iter().filter(|(_, source)| source == source::BUILTIN);
                let installed_packages = List(builtin.map(|(name, _)| name).collect());
                let harness = Self::of(project, Intent { installed_packages, ..Intent::default() });
                harness.problem(format!(
                    "{error:#}. Until then only the built-in packages' hooks run, with their defaults"
                ));
                harness
            }
        }
    }

    pub fn of(project: Project, intent: Intent) -> Self {
        let (reader, started, mut problems) = (Arc::new(Reader::default()), Instant::now(), Vec::new());
        let lock = if intent.sources.is_empty() { Lock::default() } else { lock(&project) };
        let (sources, unopened) =
            Opener { project: &project, pins: &lock.sources, access: Access::Cached, reader: &reader }
                .open_each(&intent);
        let catalog = Catalog::new(sources, lock.packages.clone(), &reader);
        let (mut packages, mut unloaded) = catalog.closure_of_the_sound(&intent.installed_packages);
        // Listing a git source's package by hand is not yet consent to its code.
        let unagreed = packages.extract_if(.., |package| {
            package.source.pin.is_some() && lock.packages.get(&package.name) != Some(&package.source.name)
        });
        unloaded
            .extend(unagreed.map(|package| (package.name, anyhow::anyhow!("run `orchex sync` to finish installing"))));
        let off: Vec<String> = unloaded.iter().map(|(id, _)| id.clone()).collect();
        if let Some((_, cause)) = unloaded.first() {
            problems.push(format!("the hooks of {} are off: {:#}", off.join(", "), unopened.first().unwrap_or(cause)));
        }
        Self {
            tier: project.clone(),
            project,
            reader,
            packages,
            off,
            started,
            intent,
            configs: RefCell::default(),
            problems: problems.into(),
        }
    }

    /// The user tier's packages, at work in `project`.
    pub fn of_user_tier(project: Project) -> anyhow::Result<Self> {
        let harness = Self::load(Project::user_tier()?);
        Ok(Self { project: project.keeping_state_in(&harness.tier), ..harness })
    }

    pub fn enabled(&self) -> impl Iterator<Item = &Package> {
        self.packages.iter().filter(|package| !self.intent.is_disabled(&package.name))
    }

    pub fn is_enabled(&self, name: &str) -> bool {
        self.enabled().any(|package| package.name == name)
    }

    /// The handlers that an event reaches, or all. A built-in that several packages name runs once.
    pub fn handlers(&self, event: Option<&Event>) -> Vec<Handler> {
        let mut handlers: Vec<Handler> = Vec::new();
        for handler in Handler::of(self.enabled(), event.map(|event| &*event.name)) {
            let Ok(handler) = handler.map_err(|error| self.problem(format!("a hook is off: {error:#}"))) else {
                continue;
            };
            let is_reached = event
                .and_then(Event::subject)
                .is_none_or(|subject| Matcher::new(&handler.matcher).is_ok_and(|matcher| matcher.matches(subject)));
            let is_repeat = matches!(handler.action, Action::Builtin(_))
                && handlers.iter().any(|other| (other.name(), &other.event) == (handler.name(), &handler.event));
            if is_reached && !is_repeat {
                handlers.push(handler);
            }
        }
        handlers
    }

    /// All three layers. One that is broken is reported and left out.
    pub fn config<T: DeserializeOwned + Default>(&self, package: &str) -> T {
        self.layers(package).typed(|problem| self.problem(problem))
    }

    /// Overrides that look mistyped, and so do nothing.
    pub fn slips(&self, package: &str) -> Vec<String> {
        self.layers(package).slips()
    }

    fn layers(&self, package: &str) -> Arc<Config> {
        self.configs.borrow_mut().entry(package.into()).or_insert_with(|| Arc::new(self.read_config(package))).clone()
    }

    fn read_config(&self, name: &str) -> Config {
        let mut config = Config::default();
        // Another catalog may use a built-in hook without our package, or with fewer keys. Ours then gives the defaults.
        let installed = self.packages.iter().find(|package| package.name == name);
        let is_foreign = installed.is_none_or(|package| package.source.name != source::BUILTIN);
        let ours = is_foreign
            .then(|| Package::load(&Arc::new(Source::builtin()), name, &self.reader).ok().flatten())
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
    pub fn problem(&self, problem: String) {
        let mut problems = self.problems.borrow_mut();
        if !problems.contains(&problem) {
            problems.push(problem);
        }
    }

    pub fn take_problems(&self) -> Vec<String> {
        self.problems.take()
    }
}

fn lock(project: &Project) -> Lock {
    Lock::load(project, &Reader::default()).ok().flatten().unwrap_or_default()
}
