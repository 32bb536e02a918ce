//! Opens the sources of an intent: finds each folder, and fetches, pins and verifies each commit.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, bail};

use super::requirement::{self, Requirement};
use super::spec::range::Range;
use super::tree::Tree;
use super::{Access, Source, cache, git, is_pin_of, pinned_folder, spec, submodules, upstream};
use crate::base::diagnostic::{At, Code, Diagnostic};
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

    /// For a hook: the sources that packages brought when the lock was written.
    pub fn open_brought_as_pinned(&self, intent: &Intent) -> (Vec<Arc<Source>>, Vec<Diagnostic>) {
        let (mut sources, mut faults) = (Vec::new(), Vec::new());
        for (name, pin) in self.pins {
            if pin.brought_by.is_empty() || intent.sources.contains_key(name) {
                continue;
            }
            match spec::check_name(name).and_then(|()| self.open_commit(name, pin.clone())) {
                Ok(source) => sources.push(Arc::new(source)),
                Err(error) => {
                    faults.push(Diagnostic::from(error).during(format!("source `{name}`")));
                }
            }
        }
        (sources, faults)
    }

    /// Opens a source at a commit that serves all requirements, the project's own being the first.
    /// The `held` pin stays if it does.
    pub fn open_required(
        &self,
        name: &str,
        all: &[Requirement],
        held: Option<&Pin>,
    ) -> Result<Arc<Source>> {
        let first = all.first().context("nothing asks for it")?;
        for (index, one) in all.iter().enumerate() {
            if let Some(other) = all.iter().skip(index + 1).find(|it| one.excludes(it)) {
                bail!(requirement::conflict(name, &[one, other]));
            }
        }
        let spec = requirement::combined(first, all);
        let held = held.filter(|pin| all.iter().all(|it| it.accepts(pin)));
        // The commit holds, and is fetched by the URL as it is spelt now.
        let held = held.map(|pin| Pin {
            url: git::public(spec.url.as_deref().unwrap_or_default()),
            ..pin.clone()
        });
        if held.is_none() && self.access != Access::Unattended {
            self.require_common_tag(name, &spec, all)?;
        }
        let source = self
            .open_at(name, &spec, held.as_ref())
            .at(|| first.at.clone())?;
        let mut pin = source.pin.clone().context("it is no git source")?;

        // The pin says what is asked for now, which may be put otherwise than when it was taken.
        let recorded = match first.package {
            Some(_) => &spec,
            None => &first.spec,
        };
        let release = pin.tag.take().or(pin.reference.take());
        pin.path.clone_from(&recorded.path);
        pin.reference.clone_from(&recorded.reference);
        pin.tag = release.filter(|tag| Some(tag) != pin.reference.as_ref());
        pin.brought_by.clear();
        if first.package.is_some() {
            pin.brought_by = all.iter().filter_map(|it| it.package.clone()).collect();
            pin.brought_by.sort();
        }
        let mut source = self.open_commit(name, pin)?;
        source.plugin.clone_from(&spec.plugin);
        Ok(Arc::new(source))
    }

    /// Where ranges have no tag in common, says whose they are.
    fn require_common_tag(&self, name: &str, spec: &SourceSpec, all: &[Requirement]) -> Result<()> {
        let ranges: Option<Vec<Range>> = all.iter().map(Requirement::range).collect();
        let (Some(ranges), Some(url), [first, _, ..]) = (ranges, &spec.url, all) else {
            return Ok(());
        };
        let remote = spec::remote(self.project, url, self.access)?;
        let tags = upstream::tags(&remote).at(|| first.at.clone())?;
        for (range, asker) in ranges.iter().zip(all) {
            upstream::highest_tag(&remote, range).at(|| asker.at.clone())?;
        }
        if Range::highest(&ranges, &tags).is_none() {
            bail!(requirement::conflict(name, &Vec::from_iter(all)));
        }
        Ok(())
    }

    fn open_once(&self, name: &str, spec: &SourceSpec) -> Result<Arc<Source>> {
        let held = self
            .pins
            .get(name)
            .filter(|pin| self.access != Access::Free || is_pin_of(pin, spec));
        // A source that a package brought is the project's own once the intent lists it.
        let held = held.map(|pin| Pin {
            brought_by: Vec::new(),
            ..pin.clone()
        });
        self.open_at(name, spec, held.as_ref())
    }

    fn open_at(&self, name: &str, spec: &SourceSpec, held: Option<&Pin>) -> Result<Arc<Source>> {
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
        let taken = upstream::fetch(&remote, spec.reference.as_deref())?;
        let mut pin = Pin {
            url: git::public(url),
            reference: spec.reference.clone(),
            tag: taken.tag,
            path: spec.path.clone(),
            commit: taken.commit,
            digest: String::new(),
            submodules: false,
            brought_by: Vec::new(),
        };
        self.add_submodules(&remote, &mut pin)?;

        let folder = pinned_folder(&pin)?;
        if !folder.is_dir() {
            let inner = spec.path.as_deref().unwrap_or_default();
            let message = format!("commit {} has no folder `{inner}`", pin.short());
            bail!(Diagnostic::new(Code::Missing, message).help("correct `--path`"));
        }
        pin.digest = cache::digest(&folder, self.reader)?;
        Ok(pin)
    }

    /// One that cannot be fetched, such as a private one, must not close the rest of a repository.
    fn add_submodules(&self, remote: &git::Remote, pin: &mut Pin) -> Result<()> {
        let inner = pin.path.as_deref().unwrap_or_default();
        if !submodules::may_hold_content(&cache::folder(&pin.commit)?, inner) {
            return Ok(());
        }
        pin.submodules = true;
        if let Err(error) = cache::fetch_pinned(remote, pin) {
            pin.submodules = false;
            let mut loss = Diagnostic::from(error).during("its submodules are left out");
            loss.code = Code::Loss;
            self.reader.warn(loss);
        }
        Ok(())
    }

    /// With an intact cache, this touches no network.
    fn verify(&self, pin: &Pin) -> Result<()> {
        let remote = spec::remote(self.project, &pin.url, self.access)?;
        let checkout = cache::checkout(pin)?;
        if !checkout.is_dir() {
            cache::fetch_pinned(&remote, pin)?;
        }
        cache::note_use(&checkout);
        if self.is_intact(pin) {
            return Ok(());
        }

        cache::repair(&remote, pin)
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
