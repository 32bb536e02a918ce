//! A read-only tree of files. Nothing outside its root is ever read, also not through a symlink.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use walkdir::WalkDir;

use super::builtin;
use crate::base::disk::{Blob, FILE_LIMIT, NESTING_LIMIT, Reader, TEXT_LIMIT};
use crate::base::path::RelPath;
use crate::base::text;

pub const FILE_COUNT_LIMIT: usize = 100_000;
/// What editors, version control and interpreters leave lying about; it differs between clones.
const LITTER: [&str; 5] = [
    ".git",
    ".DS_Store",
    "Thumbs.db",
    "__pycache__",
    crate::base::disk::SCRATCH_NAME,
];

pub fn is_litter(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    LITTER.contains(&&*name)
        || [".#", "._"].iter().any(|start| name.starts_with(start))
        || ["~", ".swp", ".swo"].iter().any(|end| name.ends_with(end))
        || name.starts_with('#') && name.ends_with('#')
}

pub enum Tree {
    Builtin,
    Folder {
        root: PathBuf,
        shown: String,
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
        if !reader.stat(path)?.is_some_and(|meta| meta.is_dir()) {
            return Ok(None);
        }
        Ok(Some(Self::Folder {
            root: path.canonicalize()?,
            shown: shown.into(),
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
            Self::Folder { shown, .. } => format!("{shown}/{path}"),
            Self::Drafts(_) => format!("{}/{path}", crate::project::FACETS),
        }
    }

    pub fn node(&self, path: &str, reader: &Reader) -> Result<Node> {
        let (is_file, is_folder) = match self {
            Self::Builtin => (
                builtin::file(path).is_some(),
                builtin::files_in(path).next().is_some(),
            ),
            Self::Folder { root, .. } => reader
                .stat(&root.join(path))?
                .map_or((false, false), |meta| (!meta.is_dir(), meta.is_dir())),
            Self::Drafts(files) => (files.keys().any(|file| **file == *path), path.is_empty()),
        };
        Ok(if is_file {
            Node::File
        } else if is_folder {
            Node::Folder
        } else {
            Node::Absent
        })
    }

    pub fn blob(&self, path: &RelPath, reader: &Reader) -> Result<Blob> {
        self.vet(path)?;
        self.listed_blob(path, reader)
    }

    pub fn text(&self, path: &RelPath, reader: &Reader) -> Result<Option<String>> {
        self.vet(path)?;
        self.listed_text(path, reader)
    }

    /// Only for a path that `files` gave. The walk has vetted its links, which costs more than the read.
    pub fn listed_blob(&self, path: &RelPath, reader: &Reader) -> Result<Blob> {
        self.read(path, FILE_LIMIT, reader)?
            .with_context(|| format!("{} does not exist", self.show(path)))
    }

    /// See `listed_blob`.
    pub fn listed_text(&self, path: &RelPath, reader: &Reader) -> Result<Option<String>> {
        self.read(path, TEXT_LIMIT, reader)?
            .map(|blob| text::decode(&blob.bytes, self.show(path)))
            .transpose()
    }

    fn vet(&self, path: &RelPath) -> Result<()> {
        self.root()
            .map_or(Ok(()), |root| self.confined(root.join(&**path)).map(drop))
    }

    fn read(&self, path: &RelPath, limit: u64, reader: &Reader) -> Result<Option<Blob>> {
        match self {
            // A crate or a Windows checkout may have lost the mode, so the shebang decides.
            Self::Builtin => Ok(builtin::file(path).map(|bytes| Blob {
                bytes: bytes.into(),
                executable: bytes.starts_with(b"#!"),
            })),
            Self::Folder { root, .. } => reader.blob(&root.join(&**path), limit),
            Self::Drafts(files) => Ok(files.get(path).cloned()),
        }
    }

    /// `path` itself, once it is known not to lead out of the tree.
    pub fn confined(&self, path: PathBuf) -> Result<PathBuf> {
        match (path.canonicalize(), self.root()) {
            (Ok(real), Some(root)) if !real.starts_with(root) => {
                bail!(
                    "{} is a symlink that leaves its catalog; put the file itself there",
                    path.display()
                )
            }
            _ => Ok(path),
        }
    }

    /// Every file below `folder`, relative to it and sorted. `*.local.*` files are not part of any catalog.
    pub fn files(&self, folder: &str, reader: &Reader) -> Result<Vec<RelPath>> {
        let mut files = match self {
            Self::Builtin => builtin::files_in(folder).map(RelPath::known).collect(),
            Self::Drafts(files) => files.keys().cloned().collect(),
            Self::Folder { root, .. } => self.walk(&root.join(folder), reader)?,
        };
        files.retain(|file| !file.is_local());
        files.sort();
        Ok(files)
    }

    /// Every file below `folder` that a program in it could open, also those that `files` leaves out. A link that is
    /// broken or leaves the tree is passed over: it may be nothing to do with the package.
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

    fn walk(&self, start: &Path, reader: &Reader) -> Result<Vec<RelPath>> {
        let mut files = Vec::new();
        if !reader.stat(start)?.is_some_and(|meta| meta.is_dir()) {
            return Ok(files);
        }
        let walk = WalkDir::new(self.confined(start.into())?)
            .follow_links(true)
            .into_iter();
        for (seen, entry) in walk
            .filter_entry(|entry| !is_litter(entry.path()))
            .enumerate()
        {
            let entry = match entry {
                Ok(entry) => entry,
                // Emacs locks a file with a dangling link, which fails before the filter sees it.
                Err(error) if error.path().is_some_and(is_litter) => continue,
                Err(error) => bail!(
                    "cannot read {}: {}; repair or remove it",
                    error.path().unwrap_or(start).display(),
                    error
                        .io_error()
                        .map_or_else(|| error.to_string(), ToString::to_string)
                ),
            };
            if entry.path_is_symlink() {
                self.confined(entry.path().into())?;
            }
            if entry.depth() > NESTING_LIMIT {
                bail!(
                    "{} is nested deeper than the limit of {NESTING_LIMIT}; flatten it",
                    entry.path().display()
                );
            }
            if seen > FILE_COUNT_LIMIT {
                bail!(
                    "{} holds more than the limit of {FILE_COUNT_LIMIT} files; split it",
                    start.display()
                );
            }
            if entry.file_type().is_dir() {
                reader.stat(entry.path())?;
            } else {
                files.push(RelPath::below(start, entry.path())?);
            }
        }
        Ok(files)
    }

    /// The names of the folders directly in `folder`, sorted.
    pub fn folders(&self, folder: &str, reader: &Reader) -> Result<Vec<String>> {
        let mut names: Vec<String> = Vec::new();
        match self {
            Self::Builtin => {
                names.extend(
                    builtin::files_in(folder)
                        .filter_map(|file| Some(file.split_once('/')?.0.into())),
                );
            }
            Self::Folder { root, .. } if self.node(folder, reader)? == Node::Folder => {
                let path = self.confined(root.join(folder))?;
                for entry in path
                    .read_dir()
                    .with_context(|| format!("cannot list {}", path.display()))?
                {
                    let entry = entry?;
                    if entry.path().is_dir() {
                        names.extend(
                            entry
                                .file_name()
                                .into_string()
                                .ok()
                                .filter(|name| !name.starts_with('.')),
                        );
                    }
                }
            }
            _ => {}
        }
        names.sort();
        names.dedup();
        Ok(names)
    }
}
