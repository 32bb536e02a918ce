//! Where catalogs come from: the binary, a folder, or a pinned commit.

mod builtin;
mod cache;
pub mod git;
pub mod spec;
pub mod tree;
pub mod upstream;

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};

use crate::base::disk::Reader;
use crate::base::path::{self, RelPath};
use crate::project::intent::{Intent, SourceSpec};
use crate::project::lock::Pin;
use crate::project::{INTENT, LOCK, Project};
pub use builtin::DIGEST;
use git::Remote;
use tree::Tree;

pub const BUILTIN: &str = "builtin";

pub struct Source {
    pub name: String,
    pub tree: Tree,
    /// A git source has one. Its code is somebody else's, and needs the user's consent.
    pub pin: Option<Pin>,
    /// The marketplace's entry, for a plugin that lives in a repository of its own.
    pub plugin: Option<crate::base::json::Map>,
}

/// How far a run may go to get at a git source.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Access {
    /// A hook: the cache as it is, and no git.
    Cached,
    /// `sync --hook`: fetches the pinned commit, without a prompt and within a time limit.
    Unattended,
    /// Commands that only read: a pin holds even where the intent has moved on.
    Pinned,
    /// Pins what the intent asks for.
    #[default]
    Free,
}

impl Source {
    pub fn of(name: &str, tree: Tree) -> Self {
        Self {
            name: name.into(),
            tree,
            pin: None,
            plugin: None,
        }
    }

    pub fn builtin() -> Self {
        Self::of(BUILTIN, Tree::Builtin)
    }
}

/// The sources that one command has opened, so that each is fetched and hashed once.
#[derive(Default)]
pub struct OpenSources(RefCell<Vec<(SourceSpec, Option<Pin>, Arc<Source>)>>);

pub struct Opener<'a> {
    pub opened: &'a OpenSources,
    pub project: &'a Project,
    pub pins: &'a BTreeMap<String, Pin>,
    pub access: Access,
    pub reader: &'a Reader,
}

impl Opener<'_> {
    /// The sources that can be opened, the main catalog first, and what is wrong with the others.
    pub fn open_each(&self, intent: &Intent) -> (Vec<Arc<Source>>, Vec<anyhow::Error>) {
        let (mut sources, mut errors) = (Vec::new(), Vec::new());
        if !intent.sources.values().any(|spec| spec.replaces_builtin) {
            sources.push(Arc::new(Source::builtin()));
        }
        for (name, spec) in &intent.sources {
            match self
                .open_once(name, spec)
                .with_context(|| format!("source `{name}`"))
            {
                Ok(source) => sources.insert(
                    if spec.replaces_builtin {
                        0
                    } else {
                        sources.len()
                    },
                    source,
                ),
                Err(error) => errors.push(error),
            }
        }
        (sources, errors)
    }

    fn open_once(&self, name: &str, spec: &SourceSpec) -> Result<Arc<Source>> {
        let held = self.pins.get(name);
        for (earlier, pin, source) in self.opened.0.borrow().iter() {
            if source.name == name && earlier == spec && pin.as_ref() == held {
                return Ok(source.clone());
            }
        }
        let source = Arc::new(self.open(name, spec)?);
        self.opened
            .0
            .borrow_mut()
            .push((spec.clone(), held.cloned(), source.clone()));
        Ok(source)
    }

    fn open(&self, name: &str, spec: &SourceSpec) -> Result<Source> {
        spec::check_name(name)?;
        let (folder, shown, pin) = match (&spec.dir, &spec.url) {
            (Some(dir), None) => (
                self.project.root.join(path::expand_home(dir)),
                dir.clone(),
                None,
            ),
            (None, Some(url)) => {
                let pin = self.pin(name, spec, url)?;
                (
                    pinned_folder(&pin)?,
                    format!("{name}@{}", pin.short()),
                    Some(pin),
                )
            }
            _ => bail!("it needs either a `dir` or a `url` in {INTENT}"),
        };
        let tree = Tree::folder(&folder, &shown, self.reader)?.with_context(|| match pin {
            Some(_) => "it is not fetched yet; run `orchex sync`".into(),
            None => format!(
                "the folder `{shown}` does not exist; restore it, or correct it in {INTENT}"
            ),
        })?;
        Ok(Source {
            name: name.into(),
            tree,
            pin,
            plugin: spec.plugin.clone(),
        })
    }

    fn pin(&self, name: &str, spec: &SourceSpec, url: &str) -> Result<Pin> {
        let held = self
            .pins
            .get(name)
            .filter(|pin| self.access != Access::Free || is_pin_of(pin, spec));
        let remote = |url| spec::remote(self.project, url, self.access == Access::Unattended);
        match (held, self.access) {
            (Some(pin), Access::Cached) => Ok(pin.clone()),
            (Some(pin), _) => self.verify(pin, &remote(&pin.url)?).map(|()| pin.clone()),
            (None, Access::Cached | Access::Unattended) => {
                bail!("{LOCK} has no pin for it; run `orchex sync`")
            }
            (None, _) => {
                let commit =
                    cache::fetch(&remote(url)?, spec.reference.as_deref().unwrap_or("HEAD"))?;
                let pin = Pin {
                    url: git::public(url),
                    reference: spec.reference.clone(),
                    path: spec.path.clone(),
                    commit,
                    digest: String::new(),
                };
                let folder = pinned_folder(&pin)?;
                ensure!(
                    folder.is_dir(),
                    "commit {} has no folder `{}`; correct `--path`",
                    pin.short(),
                    spec.path.as_deref().unwrap_or_default()
                );
                Ok(Pin {
                    digest: cache::digest(&folder, self.reader)?,
                    ..pin
                })
            }
        }
    }

    /// With a sound cache, this touches no network.
    fn verify(&self, pin: &Pin, remote: &Remote) -> Result<()> {
        if !cache::folder(&pin.commit)?.is_dir() {
            cache::fetch(remote, &pin.commit)?;
        }
        let is_sound = || {
            pinned_folder(pin)
                .and_then(|folder| cache::digest(&folder, self.reader))
                .is_ok_and(|digest| digest == pin.digest)
        };
        if !is_sound() {
            cache::repair(remote, &pin.commit)
                .context("its cached copy differs from the lock's digest, and was removed")?;
            ensure!(
                is_sound(),
                "commit {} does not have the digest in {LOCK}; restore the lock, or run `orchex update`",
                pin.short()
            );
            self.reader.warn(format!(
                "the cached copy of {} had been changed, and was fetched again",
                pin.url
            ));
        }
        Ok(())
    }
}

pub fn is_pin_of(pin: &Pin, spec: &SourceSpec) -> bool {
    spec.url.as_deref().map(git::public).as_ref() == Some(&pin.url)
        && pin.reference == spec.reference
        && pin.path == spec.path
}

pub fn pinned_folder(pin: &Pin) -> Result<PathBuf> {
    let checkout = cache::folder(&pin.commit)?;
    let Some(inner) = &pin.path else {
        return Ok(checkout);
    };
    let folder = checkout.join(&*RelPath::new(inner)?);
    ensure!(
        path::resolve(&folder).starts_with(path::resolve(&checkout)),
        "`{inner}` is a symlink that leaves its repository"
    );
    Ok(folder)
}
