//! Opens the sources of an intent: finds each folder, and fetches, pins and verifies each commit.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, bail};

use super::tree::Tree;
use super::{Access, Source, cache, git, is_pin_of, pinned_folder, spec};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::disk::Reader;
use crate::project::intent::{Intent, SourceSpec};
use crate::project::lock::Pin;
use crate::project::{INTENT, LOCK, Project};

/// The sources that one command has opened, so that each is fetched and hashed once.
#[derive(Default)]
pub struct OpenSources(RefCell<Vec<OpenSource>>);

struct OpenSource {
    spec: SourceSpec,
    /// Whether its pin was taken from the remote in this command.
    is_newly_pinned: bool,
    source: Arc<Source>,
}

impl OpenSources {
    fn find(&self, name: &str, spec: &SourceSpec, held: Option<&Pin>) -> Option<Arc<Source>> {
        for open in self.0.borrow().iter() {
            let has_wanted_commit = match (&open.source.pin, held) {
                (None, _) => true,
                (Some(pin), Some(held)) => pin == held,
                (Some(_), None) => open.is_newly_pinned,
            };
            if open.source.name == name && open.spec == *spec && has_wanted_commit {
                return Some(open.source.clone());
            }
        }
        None
    }
}

pub struct Opener<'a> {
    pub opened: &'a OpenSources,
    pub project: &'a Project,
    pub pins: &'a BTreeMap<String, Pin>,
    pub access: Access,
    pub reader: &'a Reader,
}

impl Opener<'_> {
    /// The sources that can be opened, the main catalog first, and what is wrong with the others.
    pub fn open_each(&self, intent: &Intent) -> (Vec<Arc<Source>>, Vec<Diagnostic>) {
        let mut sources = Vec::new();
        if !intent.sources.values().any(|spec| spec.replaces_builtin) {
            sources.push(Arc::new(Source::builtin()));
        }

        let mut faults = Vec::new();
        for (name, spec) in &intent.sources {
            match self.open_once(name, spec) {
                Ok(source) if spec.replaces_builtin => sources.insert(0, source),
                Ok(source) => sources.push(source),
                Err(error) => {
                    faults.push(Diagnostic::from(error).during(format!("source `{name}`")));
                }
            }
        }
        (sources, faults)
    }

    fn open_once(&self, name: &str, spec: &SourceSpec) -> Result<Arc<Source>> {
        let held = self
            .pins
            .get(name)
            .filter(|pin| self.access != Access::Free || is_pin_of(pin, spec));
        if let Some(source) = self.opened.find(name, spec, held) {
            return Ok(source);
        }

        spec::check_name(name)?;
        let mut source = match (&spec.dir, &spec.url) {
            (Some(dir), None) => self.open_folder(name, dir)?,
            (None, Some(url)) => self.open_commit(name, self.pin(spec, url, held)?)?,
            _ => {
                let message = format!("it needs either a `dir` or a `url` in {INTENT}");
                bail!(Diagnostic::new(Code::Invalid, message));
            }
        };
        source.plugin.clone_from(&spec.plugin);

        let source = Arc::new(source);
        self.opened.0.borrow_mut().push(OpenSource {
            spec: spec.clone(),
            is_newly_pinned: held.is_none(),
            source: source.clone(),
        });
        Ok(source)
    }

    fn open_folder(&self, name: &str, dir: &str) -> Result<Source> {
        let exists = |folder: &Path| matches!(self.reader.stat(folder), Ok(Some(_)));
        let folder = self.project.locate(dir, exists);
        let Some(tree) = Tree::folder(&folder, dir, self.reader)? else {
            bail!(
                Diagnostic::new(Code::Missing, format!("the folder `{dir}` does not exist"))
                    .help(format!("restore it, or correct it in {INTENT}"))
            );
        };
        Ok(Source::of(name, tree))
    }

    fn open_commit(&self, name: &str, pin: Pin) -> Result<Source> {
        let shown = format!("{name}@{}", pin.short());
        let Some(tree) = Tree::folder(&pinned_folder(&pin)?, &shown, self.reader)? else {
            let fault = Diagnostic::new(Code::Missing, "it is not fetched yet");
            bail!(fault.help("run `orchex sync`"));
        };
        Ok(Source {
            pin: Some(pin),
            ..Source::of(name, tree)
        })
    }

    /// The pin to use. Unless the access is `Cached`, its files are then in the cache and intact.
    fn pin(&self, spec: &SourceSpec, url: &str, held: Option<&Pin>) -> Result<Pin> {
        match (held, self.access) {
            (Some(pin), Access::Cached) => Ok(pin.clone()),
            (Some(pin), _) => {
                // The pin's URL has no credentials, but one that was written by hand may.
                git::remember_credentials(url);
                self.verify(pin)?;
                Ok(pin.clone())
            }
            (None, Access::Cached | Access::Unattended) => bail!(
                Diagnostic::new(Code::Missing, format!("{LOCK} has no pin for it"))
                    .help("run `orchex sync`")
            ),
            (None, Access::Pinned | Access::Free) => self.new_pin(spec, url),
        }
    }

    fn new_pin(&self, spec: &SourceSpec, url: &str) -> Result<Pin> {
        let remote = spec::remote(self.project, url, self.access)?;
        let mut pin = Pin {
            url: git::public(url),
            reference: spec.reference.clone(),
            path: spec.path.clone(),
            commit: cache::fetch(&remote, spec.reference.as_deref().unwrap_or("HEAD"))?,
            digest: String::new(),
        };

        let folder = pinned_folder(&pin)?;
        if !folder.is_dir() {
            let inner = spec.path.as_deref().unwrap_or_default();
            let message = format!("commit {} has no folder `{inner}`", pin.short());
            bail!(Diagnostic::new(Code::Missing, message).help("correct `--path`"));
        }
        pin.digest = cache::digest(&folder, self.reader)?;
        Ok(pin)
    }

    /// With an intact cache, this touches no network.
    fn verify(&self, pin: &Pin) -> Result<()> {
        let remote = spec::remote(self.project, &pin.url, self.access)?;
        if !cache::folder(&pin.commit)?.is_dir() {
            cache::fetch(&remote, &pin.commit)?;
        }
        if self.is_intact(pin) {
            return Ok(());
        }

        cache::repair(&remote, &pin.commit)
            .context("its cached copy differs from the lock's digest, and was removed")?;
        if !self.is_intact(pin) {
            let message = format!("commit {} does not have the digest in {LOCK}", pin.short());
            bail!(
                Diagnostic::new(Code::Conflict, message)
                    .help("restore the lock, or run `orchex update`")
            );
        }
        let url = &pin.url;
        let message = format!("the cached copy of {url} had been changed, and was fetched again");
        self.reader.warn(Diagnostic::new(Code::Caution, message));
        Ok(())
    }

    fn is_intact(&self, pin: &Pin) -> bool {
        pinned_folder(pin)
            .and_then(|folder| cache::digest(&folder, self.reader))
            .is_ok_and(|digest| digest == pin.digest)
    }
}
