//! Where catalogs come from: the binary, a folder, or a pinned commit.

mod builtin;
mod cache;
pub mod git;
mod ignored;
pub mod marketplace;
mod opener;
pub mod repository;
pub mod requirement;
pub mod skills;
pub mod spec;
mod submodules;
pub mod tree;
pub mod upstream;
mod url;
mod walk;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::OnceLock;

use anyhow::{Result, bail};

use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::disk::Reader;
use crate::base::json;
use crate::base::path::{self, RelPath};
use crate::project::intent::SourceSpec;
use crate::project::lock::Pin;
pub use builtin::DIGEST;
pub use cache::keep_for_reading;
pub use opener::{OpenSources, Opener};
pub use requirement::{brought_specs, provenance};
use tree::Tree;

pub const BUILTIN: &str = "builtin";

pub struct Source {
    pub name: String,
    pub tree: Tree,
    /// A git source has one. Its code is somebody else's, and needs the user's consent.
    pub pin: Option<Pin>,
    /// The marketplace's entry, for a plugin that lives in a repository of its own.
    pub plugin: Option<json::Map>,
    plugins: OnceLock<Vec<marketplace::Entry>>,
    /// Indexes into `plugins`. A marketplace may list a name twice.
    plugins_by_name: OnceLock<BTreeMap<String, Vec<usize>>>,
    skills: OnceLock<skills::Found>,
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
            plugins: OnceLock::new(),
            plugins_by_name: OnceLock::new(),
            skills: OnceLock::new(),
        }
    }

    pub fn builtin() -> Self {
        Self::of(BUILTIN, Tree::Builtin)
    }

    /// Whether only packages ask for it, and the intent does not list it.
    pub fn is_brought(&self) -> bool {
        let pin = self.pin.as_ref();
        pin.is_some_and(|pin| !pin.brought_by.is_empty())
    }

    /// The Claude Code plugins in this source, read on first use.
    pub fn plugins(&self, reader: &Reader) -> Result<&[marketplace::Entry]> {
        if let Some(entries) = self.plugins.get() {
            return Ok(entries);
        }
        let entries = marketplace::entries(self, reader)?;
        Ok(self.plugins.get_or_init(|| entries))
    }

    pub fn plugins_named(&self, name: &str, reader: &Reader) -> Result<Vec<&marketplace::Entry>> {
        let entries = self.plugins(reader)?;
        let by_name = self.plugins_by_name.get_or_init(|| {
            let mut by_name: BTreeMap<String, Vec<usize>> = BTreeMap::new();
            for (index, entry) in entries.iter().enumerate() {
                by_name.entry(entry.name.clone()).or_default().push(index);
            }
            by_name
        });
        let indexes = by_name.get(name).into_iter().flatten();
        Ok(indexes.map(|index| &entries[*index]).collect())
    }

    /// The skills that a search finds, made on first use.
    pub fn skills(&self, reader: &Reader) -> Result<&skills::Found> {
        if let Some(found) = self.skills.get() {
            return Ok(found);
        }
        let found = skills::search(&self.tree, reader)?;
        Ok(self.skills.get_or_init(|| found))
    }
}

pub fn is_builtin_package(name: &str) -> bool {
    builtin::file(&format!("packages/{name}/manifest.json")).is_some()
}

/// Whether the pin was made for what the intent asks for now.
pub fn is_pin_of(pin: &Pin, spec: &SourceSpec) -> bool {
    spec.url.as_deref().map(git::public).as_ref() == Some(&pin.url)
        && pin.reference == spec.reference
        && pin.path == spec.path
}

/// Where a pinned catalog is in the cache, whether or not it has been fetched.
pub fn pinned_folder(pin: &Pin) -> Result<PathBuf> {
    let checkout = cache::checkout(pin)?;
    let Some(inner) = &pin.path else {
        return Ok(checkout);
    };
    let folder = checkout.join(&*RelPath::new(inner)?);
    if !path::resolve(&folder).starts_with(path::resolve(&checkout)) {
        let message = format!("`{inner}` is a symlink that leaves its repository");
        bail!(Diagnostic::new(Code::Invalid, message));
    }
    Ok(folder)
}
