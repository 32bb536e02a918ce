//! What a folder source's git ignores. No clone of the source has it, so it is not installed.
//!
//! Only `.gitignore` files count, since the user's own excludes differ between machines. Git itself
//! is started only once a rule matches, to tell whether it tracks the file all the same.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use anyhow::Result;
use foldhash::HashMap;
use ignore::gitignore::{Gitignore, GitignoreBuilder};

use super::repository::{self, Index};
use crate::base::decode::Text;
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::disk::{Reader, TEXT_LIMIT};
use crate::base::parallel::locked;
use crate::base::path;

const FILE: &str = ".gitignore";
/// Only a rule that takes everything in a folder matches this name.
const ANY_NAME: &str = "\u{1}";

pub struct Ignores(Mutex<Known>);

struct Known {
    root: PathBuf,
    /// By the path as plain text, which hashes faster.
    folders: HashMap<OsString, Arc<Folder>>,
    /// By the top of the work tree; `None` where git failed.
    indexes: HashMap<PathBuf, Option<Index>>,
}

/// The rules that hold for a folder's entries.
#[derive(Clone, Default)]
struct Folder {
    /// Git knows nothing behind a link, so rules are held against the path without links.
    real: PathBuf,
    /// `None` outside a repository.
    top: Option<PathBuf>,
    /// The outermost first.
    rules: Vec<Arc<Gitignore>>,
    /// A rule matches the folder, or one above it.
    is_matched: bool,
}

impl Folder {
    fn matches(&self, entry: &Path, is_folder: bool) -> bool {
        let nearest_first = self.rules.iter().rev();
        let mut verdicts = nearest_first.map(|rules| rules.matched(entry, is_folder));
        self.is_matched
            || verdicts
                .find(|verdict| !verdict.is_none())
                .is_some_and(|verdict| verdict.is_ignore())
    }
}

impl Ignores {
    /// Reads nothing yet.
    pub fn of(root: &Path) -> Self {
        Self(Mutex::new(Known {
            root: root.into(),
            folders: HashMap::default(),
            indexes: HashMap::default(),
        }))
    }

    /// Whether git ignores `path`, and tracks nothing of it.
    pub fn cover(&self, path: &Path, is_folder: bool, reader: &Reader) -> Result<bool> {
        let mut known = locked(&self.0);
        let (Some(parent), Some(name)) = (path.parent(), path.file_name()) else {
            return Ok(false);
        };
        if is_folder && path == known.root {
            return Ok(false);
        }
        let folder = known.folder(parent, reader)?;
        if folder.rules.is_empty() && !folder.is_matched {
            return Ok(false);
        }
        let real = folder.real.join(name);
        match &folder.top {
            Some(top) if folder.matches(&real, is_folder) => Ok(!known.tracks(top, &real, reader)?),
            _ => Ok(false),
        }
    }
}

impl Known {
    fn folder(&mut self, path: &Path, reader: &Reader) -> Result<Arc<Folder>> {
        if let Some(folder) = self.folders.get(path.as_os_str()) {
            return Ok(folder.clone());
        }
        let folder = match dunce::canonicalize(path) {
            Ok(real) if real != path => self.folder(&real, reader)?,
            _ => Arc::new(self.load(path, reader)?),
        };
        self.folders.insert(path.into(), folder.clone());
        Ok(folder)
    }

    fn load(&mut self, real: &Path, reader: &Reader) -> Result<Folder> {
        let mut folder = Folder::default();
        if real.join(".git").exists() {
            folder.top = Some(real.into());
        } else if let Some(parent) = real.parent() {
            folder = Folder::clone(&*self.folder(parent, reader)?);
            folder.is_matched = folder.matches(real, true);
        }
        folder.real = real.into();
        let Some(top) = folder.top.clone() else {
            return Ok(folder);
        };
        let own = self.rules_in(real, reader)?;
        folder.rules.extend(own.clone());

        // Whoever names an ignored folder as a source wants it, so the rules that hide it yield.
        let anything = real.join(ANY_NAME);
        if real == self.root
            && folder.matches(&anything, false)
            && !self.tracks(&top, real, reader)?
        {
            folder.is_matched = false;
            folder.rules = Vec::from_iter(own);
            if folder.matches(&anything, false) {
                folder.rules.clear();
            }
        }
        Ok(folder)
    }

    fn rules_in(&self, folder: &Path, reader: &Reader) -> Result<Option<Arc<Gitignore>>> {
        let file = folder.join(FILE);
        if !file.is_file() {
            // The stat cache must notice one that is added. A walk has mostly stamped the folder
            // already, but the root and those above it may change for many other reasons.
            let is_outer = self.root.starts_with(folder);
            reader.stat(if is_outer { &file } else { folder })?;
            return Ok(None);
        }
        let Some(blob) = reader.blob(&file, TEXT_LIMIT)? else {
            return Ok(None);
        };
        let mut rules = GitignoreBuilder::new(folder);
        for line in Text::lossy(&blob.bytes).into_lf().lines() {
            // To git, braces are plain characters, and a malformed pattern matches nothing.
            _ = rules.add_line(None, &line.replace('{', "[{]").replace('}', "[}]"));
        }
        match rules.build() {
            Ok(rules) => Ok(Some(rules.into())),
            Err(error) => Err(Diagnostic::new(Code::Limit, error)
                .during(format!("cannot read {}", file.display()))
                .help("shorten it")
                .into()),
        }
    }

    fn tracks(&mut self, top: &Path, path: &Path, reader: &Reader) -> Result<bool> {
        if !self.indexes.contains_key(top) {
            repository::watch_index(top, reader)?;
            let is_nested = top.starts_with(&self.root);
            let index = Index::below(if is_nested { top } else { &self.root });
            if index.is_none() {
                let message = format!(
                    "git cannot list the files of {}, so all that its {FILE} matches is left out",
                    path::with_slashes(top)
                );
                let help = "see what `git ls-files` says there";
                reader.warn(Diagnostic::new(Code::External, message).help(help));
            }
            self.indexes.insert(top.into(), index);
        }
        Ok(self.indexes[top].as_ref().is_some_and(|it| it.holds(path)))
    }
}
