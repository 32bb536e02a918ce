//! A read-only tree of files. Nothing outside its root is ever read, also not through a symlink.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use walkdir::WalkDir;

use super::ignored::Ignores;
use super::submodules::MissingSubmodules;
use super::{builtin, cache, repository, walk};
use crate::base::decode::Text;
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::disk::{self, Blob, FILE_LIMIT, FileData, NESTING_LIMIT, Reader, TEXT_LIMIT};
use crate::base::git;
use crate::base::path::{self, RelPath};
use crate::project::FACETS;

pub const FILE_COUNT_LIMIT: usize = 100_000;
/// What editors, version control and interpreters leave lying about; it differs between clones.
const LITTER: [&str; 5] = [".git", ".DS_Store", "Icon\r", "Thumbs.db", "__pycache__"];

pub fn is_litter(path: &Path) -> bool {
    let file_name = path.file_name().unwrap_or_default();
    let name = file_name.to_string_lossy();
    LITTER.contains(&&*name)
        || disk::is_scratch(file_name)
        || [".#", "._"].iter().any(|start| name.starts_with(start))
        || ["~", ".swp", ".swo", ":Zone.Identifier"]
            .iter()
            .any(|end| name.ends_with(end))
        || name.starts_with('#') && name.ends_with('#')
}

pub enum Tree {
    Builtin,
    Folder {
        root: PathBuf,
        shown: String,
        /// `None` where every file counts.
        ignores: Option<Box<Ignores>>,
        missing: MissingSubmodules,
    },
    /// Files that a command is about to write.
    Drafts(BTreeMap<RelPath, Blob>),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Node {
    Absent,
    File,
    Folder,
}

impl Tree {
    pub fn folder(path: &Path, shown: &str, reader: &Reader) -> Result<Option<Self>> {
        let exists = reader.stat(path)?.is_some_and(|meta| meta.is_dir());
        let root = if exists {
            dunce::canonicalize(path)?
        } else {
            path::resolve(path)
        };

        // A fetched commit holds just what git tracks, wherever the cache lies.
        let is_work_tree = !cache::holds(path);
        let mut missing = MissingSubmodules::default();
        if is_work_tree {
            missing = MissingSubmodules::find(git::top_of(&root).unwrap_or(&root), &root);
            missing.refuse_at(&root)?;
        }
        if !exists {
            return Ok(None);
        }

        // A project's own facets always count, since commands write them there.
        let mut ignores = None;
        if is_work_tree && shown != FACETS {
            ignores = Some(Ignores::of(&root).into());
        }
        Ok(Some(Self::Folder {
            root,
            shown: shown.into(),
            ignores,
            missing,
        }))
    }

    pub fn root(&self) -> Option<&Path> {
        if let Self::Folder { root, .. } = self {
            Some(root)
        } else {
            None
        }
    }

    /// A path in this tree as messages name it.
    pub fn show(&self, path: &str) -> String {
        match self {
            Self::Builtin => format!("builtin:{path}"),
            Self::Folder { shown, .. } => [shown, "/", path].concat(),
            Self::Drafts(_) => format!("{FACETS}/{path}"),
        }
    }

    /// The same for a file on the disk, if that lies in this tree.
    pub fn show_file(&self, file: &Path) -> Option<String> {
        Some(self.show(&RelPath::below(self.root()?, file).ok()?))
    }

    /// Fails if `path` is in a submodule that is not checked out, or has one below it.
    pub(super) fn require_checked_out(&self, path: &Path) -> Result<()> {
        if let Self::Folder { missing, .. } = self
            && !missing.is_empty()
        {
            let real = path::resolve(path);
            missing.refuse_at(&real)?;
            missing.refuse_below(&real)?;
        }
        Ok(())
    }

    /// Fails if `path` is in a submodule that is not checked out.
    fn require_reachable(&self, path: &str) -> Result<()> {
        match self {
            Self::Folder { root, missing, .. } if !missing.is_empty() => {
                missing.refuse_at(&path::resolve(&root.join(path)))
            }
            _ => Ok(()),
        }
    }

    /// Whether the source's git ignores this file or folder, so that no clone of it has that.
    pub fn is_ignored(&self, path: &str, reader: &Reader) -> Result<bool> {
        let Self::Folder {
            root,
            ignores: Some(ignores),
            ..
        } = self
        else {
            return Ok(false);
        };
        let path = root.join(path);
        Ok(path.exists() && ignores.cover(&path, path.is_dir(), reader)?)
    }

    pub fn node(&self, path: &str, reader: &Reader) -> Result<Node> {
        self.require_reachable(path)?;
        Ok(match self {
            Self::Builtin if builtin::file(path).is_some() => Node::File,
            Self::Builtin if builtin::files_in(path).next().is_some() => Node::Folder,
            Self::Drafts(files) if files.keys().any(|file| **file == *path) => Node::File,
            Self::Drafts(_) if path.is_empty() => Node::Folder,
            Self::Builtin | Self::Drafts(_) => Node::Absent,
            Self::Folder { root, .. } => match reader.stat(&root.join(path))? {
                Some(meta) if meta.is_dir() => Node::Folder,
                Some(_) => Node::File,
                None => Node::Absent,
            },
        })
    }

    pub fn blob(&self, path: &RelPath, reader: &Reader) -> Result<Blob> {
        self.check_confined(path)?;
        self.listed_blob(path, reader)
    }

    pub fn text(&self, path: &RelPath, reader: &Reader) -> Result<Option<String>> {
        self.check_confined(path)?;
        self.listed_text(path, reader)
    }

    /// The values of a config file as JSON, where the tree has them ready.
    pub fn parsed(&self, path: &RelPath) -> Option<&'static [u8]> {
        match self {
            Self::Builtin => builtin::parsed(path),
            _ => None,
        }
    }

    /// Only for a path that `files` gave. It skips the check of links, which the walk has made, and
    /// which costs more than the read.
    pub fn listed_blob(&self, path: &RelPath, reader: &Reader) -> Result<Blob> {
        let Some(blob) = self.read(path, FILE_LIMIT, reader)? else {
            let message = format!("{} does not exist", self.show(path));
            bail!(Diagnostic::new(Code::Missing, message));
        };
        Ok(blob)
    }

    /// A file to copy, which stays on the disk if it is large.
    pub fn data(&self, path: &RelPath, reader: &Reader) -> Result<FileData> {
        self.check_confined(path)?;
        self.listed_data(path, reader)
    }

    /// See `listed_blob`.
    pub fn listed_data(&self, path: &RelPath, reader: &Reader) -> Result<FileData> {
        if let Some(root) = self.root()
            && let Some(data) = reader.data(&root.join(&**path))?
            && data
                .in_memory()
                .is_none_or(|blob| !repository::may_be_text_link(&blob.bytes))
        {
            return Ok(data);
        }
        Ok(self.listed_blob(path, reader)?.into())
    }

    /// See `listed_blob`.
    pub fn listed_text(&self, path: &RelPath, reader: &Reader) -> Result<Option<String>> {
        let Some(blob) = self.read(path, TEXT_LIMIT, reader)? else {
            return Ok(None);
        };
        Ok(Some(
            Text::from_vec(blob.bytes.into_owned(), self.show(path))?.into_lf(),
        ))
    }

    pub fn check_confined(&self, path: &RelPath) -> Result<()> {
        if let Some(root) = self.root() {
            self.confined(root.join(&**path))?;
        }
        Ok(())
    }

    fn read(&self, path: &RelPath, limit: u64, reader: &Reader) -> Result<Option<Blob>> {
        match self {
            // A crate or a Windows checkout may have lost the mode, so the shebang decides.
            Self::Builtin => Ok(builtin::file(path).map(|bytes| Blob {
                bytes: bytes.into(),
                executable: bytes.starts_with(b"#!"),
            })),
            Self::Folder { root, .. } => {
                self.require_reachable(path)?;
                self.read_through_text_links(root.join(&**path), limit, reader)
            }
            Self::Drafts(files) => Ok(files.get(path).cloned()),
        }
    }

    /// A link that git has checked out as text counts as the link that it is in other checkouts.
    fn read_through_text_links(
        &self,
        mut file: PathBuf,
        limit: u64,
        reader: &Reader,
    ) -> Result<Option<Blob>> {
        for _ in 0..NESTING_LIMIT {
            let Some(blob) = reader.blob(&file, limit)? else {
                return Ok(None);
            };
            let Some(target) = repository::target_of_text_link(&file, &blob.bytes) else {
                return Ok(Some(blob));
            };
            if target.is_dir() {
                break;
            }
            file = self.confined(target)?;
        }
        let message = format!(
            "{} is a symlink that git checked out as text",
            file.display()
        );
        let help = "run `git config core.symlinks true` there, and check it out again";
        bail!(Diagnostic::new(Code::Invalid, message).help(help))
    }

    /// `path` itself, once it is known not to lead out of the tree.
    pub fn confined(&self, path: PathBuf) -> Result<PathBuf> {
        if let Some(root) = self.root()
            && let Ok(real) = dunce::canonicalize(&path)
            && !real.starts_with(root)
            // A link may lead to any file of the same commit.
            && cache::checkout_around(root).is_none_or(|commit| !real.starts_with(commit))
        {
            let message = format!("{} is a symlink that leaves its catalog", path.display());
            bail!(Diagnostic::new(Code::Invalid, message).help("put the file itself there"));
        }
        Ok(path)
    }

    /// Every file below `folder`, relative to it and sorted. No `*.local.*` file is in a catalog.
    pub fn files(&self, folder: &str, reader: &Reader) -> Result<Vec<RelPath>> {
        match self {
            Self::Folder { ignores, .. } => self.list(folder, ignores.as_deref(), reader),
            _ => self.files_even_ignored(folder, reader),
        }
    }

    /// Like `files`, for a hook call, which has no time to ask git.
    pub fn files_even_ignored(&self, folder: &str, reader: &Reader) -> Result<Vec<RelPath>> {
        self.list(folder, None, reader)
    }

    fn list(
        &self,
        folder: &str,
        ignores: Option<&Ignores>,
        reader: &Reader,
    ) -> Result<Vec<RelPath>> {
        let mut files = match self {
            Self::Builtin => builtin::files_in(folder).map(RelPath::known).collect(),
            Self::Drafts(files) => files.keys().cloned().collect(),
            Self::Folder { root, .. } => walk::files(self, &root.join(folder), ignores, reader)?,
        };
        files.retain(|file| !file.is_local());
        files.sort_unstable();
        Ok(files)
    }

    /// Every file below `folder` that a program in it could open, even those that `files` omits.
    ///
    /// A link that is broken or leaves the tree is skipped: it may not be part of the package.
    pub fn everything(&self, folder: &str) -> Vec<RelPath> {
        let Some(start) = self.root().map(|root| root.join(folder)) else {
            return Vec::new();
        };
        let is_inside = |entry: &walkdir::DirEntry| {
            !entry.path_is_symlink() || self.confined(entry.path().into()).is_ok()
        };
        let walk = WalkDir::new(&start)
            .follow_links(true)
            .max_depth(NESTING_LIMIT)
            .into_iter()
            .filter_entry(is_inside);
        let files = walk
            .take(FILE_COUNT_LIMIT * 2)
            .flatten()
            .filter(|entry| entry.file_type().is_file());
        files
            .filter_map(|entry| RelPath::below(&start, entry.path()).ok())
            .collect()
    }

    /// The names of the folders directly in `folder`, sorted.
    pub fn folders(&self, folder: &str, reader: &Reader) -> Result<Vec<String>> {
        let mut names = match self {
            Self::Builtin => builtin::files_in(folder)
                .filter_map(|file| Some(file.split_once('/')?.0.into()))
                .collect(),
            Self::Folder { root, .. } if self.node(folder, reader)? == Node::Folder => {
                visible_folders(&self.confined(root.join(folder))?)?
            }
            _ => Vec::new(),
        };
        names.sort();
        names.dedup();
        Ok(names)
    }
}

fn visible_folders(parent: &Path) -> Result<Vec<String>> {
    let entries = parent.read_dir();
    let mut names = Vec::new();
    for entry in entries.with_context(|| format!("cannot list {}", parent.display()))? {
        let entry = entry?;
        if entry.path().is_dir()
            && let Ok(name) = entry.file_name().into_string()
            && !name.starts_with('.')
        {
            names.push(name);
        }
    }
    Ok(names)
}
