//! A read-only tree of files. Nothing outside its root is ever read, also not through a symlink.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use walkdir::WalkDir;

use super::builtin;
use crate::base::decode::Text;
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::disk::{self, Blob, FILE_LIMIT, FileData, NESTING_LIMIT, Reader, TEXT_LIMIT};
use crate::base::path::RelPath;

pub const FILE_COUNT_LIMIT: usize = 100_000;
/// What editors, version control and interpreters leave lying about; it differs between clones.
const LITTER: [&str; 4] = [".git", ".DS_Store", "Thumbs.db", "__pycache__"];

pub fn is_litter(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    LITTER.contains(&&*name)
        || path.file_name().is_some_and(disk::is_scratch)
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
        Ok(Some(Text::decode(&blob.bytes, self.show(path))?.into_lf()))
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
            Self::Folder { root, .. } => reader.blob(&root.join(&**path), limit),
            Self::Drafts(files) => Ok(files.get(path).cloned()),
        }
    }

    /// `path` itself, once it is known not to lead out of the tree.
    pub fn confined(&self, path: PathBuf) -> Result<PathBuf> {
        if let Some(root) = self.root()
            && let Ok(real) = path.canonicalize()
            && !real.starts_with(root)
        {
            let message = format!("{} is a symlink that leaves its catalog", path.display());
            bail!(Diagnostic::new(Code::Invalid, message).help("put the file itself there"));
        }
        Ok(path)
    }

    /// Every file below `folder`, relative to it and sorted. No `*.local.*` file is in a catalog.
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
                Err(error) => bail!(unreadable(&error, start)),
            };
            if entry.path_is_symlink() {
                self.confined(entry.path().into())?;
            }
            if entry.depth() > NESTING_LIMIT {
                let path = entry.path().display();
                let message = format!("{path} is nested deeper than the limit of {NESTING_LIMIT}");
                bail!(Diagnostic::new(Code::Limit, message).help("flatten it"));
            }
            if seen > FILE_COUNT_LIMIT {
                let path = start.display();
                let message =
                    format!("{path} holds more than the limit of {FILE_COUNT_LIMIT} files");
                bail!(Diagnostic::new(Code::Limit, message).help("split it"));
            }

            if entry.file_type().is_dir() {
                // The stat cache must notice a file that is added to this folder.
                reader.stat(entry.path())?;
            } else {
                files.push(RelPath::below(start, entry.path())?);
            }
        }
        Ok(files)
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

fn unreadable(error: &walkdir::Error, start: &Path) -> Diagnostic {
    let path = error.path().unwrap_or(start);
    let cause = match error.io_error() {
        Some(cause) => cause.to_string(),
        None => error.to_string(),
    };
    Diagnostic::new(Code::Io, cause)
        .during(format!("cannot read {}", path.display()))
        .help("repair or remove it")
}
