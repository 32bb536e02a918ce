//! The one relative-path type. Whatever holds a `RelPath` cannot point outside its root.

use std::fmt;
use std::ops::Deref;
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, bail};
use globset::{GlobBuilder, GlobMatcher};
use serde::{Deserialize, Serialize};

use crate::base::wildcard::wildcard;

/// How many of the files behind a `*`, or in a copied folder, a hook call has time to look at.
pub const LOOK_LIMIT: usize = 128;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct RelPath(String);

impl RelPath {
    /// Accepts `/` and `\` as separators, and drops `.` and empty parts.
    pub fn new(text: &str) -> Result<Self> {
        let parts: Vec<&str> = text
            .split(['/', '\\'])
            .filter(|part| !matches!(*part, "" | "."))
            .collect();
        let has_drive = parts
            .iter()
            .any(|part| part.as_bytes().get(1) == Some(&b':'));
        if text.starts_with(['/', '\\']) || has_drive || parts.contains(&"..") {
            bail!("`{text}` leaves its folder; use a relative path without `..`");
        }
        if parts.is_empty() || text.chars().any(char::is_control) {
            bail!("{text:?} is not a usable file name");
        }
        Ok(Self(parts.join("/")))
    }

    /// For paths spelt out in this program.
    pub fn known(text: &'static str) -> Self {
        Self(text.into())
    }

    pub fn below(root: &Path, path: &Path) -> Result<Self> {
        let rest = path
            .strip_prefix(root)
            .with_context(|| format!("{} is outside {}", path.display(), root.display()))?;
        Self::new(
            rest.to_str()
                .with_context(|| format!("{}: the name is not UTF-8; rename it", path.display()))?,
        )
    }

    pub fn join(&self, rest: &str) -> Result<Self> {
        Ok(Self(format!("{}/{}", self.0, Self::new(rest)?)))
    }

    /// This path below a folder that is spelt out in this program; an empty one changes nothing.
    pub fn under(&self, folder: &'static str) -> Self {
        if folder.is_empty() {
            self.clone()
        } else {
            Self(format!("{folder}/{self}"))
        }
    }

    pub fn name(&self) -> &str {
        self.0.rsplit('/').next().unwrap_or_default()
    }

    pub fn stem(&self) -> &str {
        self.name()
            .rsplit_once('.')
            .map_or(self.name(), |(stem, _)| stem)
    }

    /// Lower-cased, and empty where there is none.
    pub fn extension(&self) -> String {
        self.name()
            .rsplit_once('.')
            .map_or_else(String::new, |(_, extension)| extension.to_lowercase())
    }

    pub fn inside(&self, folder: &str) -> Option<&str> {
        self.0.strip_prefix(folder)?.strip_prefix('/')
    }

    /// This path, then each folder above it.
    pub fn ancestors(&self) -> impl Iterator<Item = &str> {
        std::iter::successors(Some(self.0.as_str()), |path| Some(path.rsplit_once('/')?.0))
    }

    pub fn is_local(&self) -> bool {
        is_local(self.name())
    }
}

/// `*.local.*`: the user's personal files, which orchex never writes.
pub fn is_local(file_name: &str) -> bool {
    file_name.to_lowercase().contains(".local.")
}

/// A name that becomes one file or folder.
pub fn check_name(name: &str) -> Result<()> {
    if &*RelPath::new(name)? != name || name.contains('/') {
        bail!("`{name}` cannot be a name: it holds a path separator");
    }
    Ok(())
}

/// `*` stays within a folder and `**` crosses folders.
pub fn glob(pattern: &str) -> Result<GlobMatcher> {
    let bare = pattern.trim_start_matches("./").trim_matches('/');
    Ok(GlobBuilder::new(bare)
        .literal_separator(true)
        .build()?
        .compile_matcher())
}

/// Much cheaper than compiling it.
pub fn check_glob(pattern: &str) -> Result<()> {
    Ok(GlobBuilder::new(pattern).build().map(drop)?)
}

/// Resolves `.` and `..` without looking at the disk.
pub fn normalize(path: &Path) -> PathBuf {
    let mut clean = PathBuf::new();
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir => _ = clean.pop(),
            _ => clean.push(part),
        }
    }
    clean
}

/// Where a write to `path` lands: links are followed even when the file, or its folder, is not there yet.
pub fn resolve(path: &Path) -> PathBuf {
    fn follow(path: &Path, links_left: u8) -> PathBuf {
        if let Ok(real) = path.canonicalize() {
            return real;
        }
        let (Some(parent), Some(name)) = (path.parent(), path.file_name()) else {
            return normalize(path);
        };
        let parent = follow(parent, links_left);
        match parent.join(name).read_link() {
            Ok(target) if links_left > 0 => follow(&parent.join(target), links_left - 1),
            _ => parent.join(name),
        }
    }
    // No file system takes a longer path, and each missing part costs a level of recursion.
    if path.as_os_str().len() > 4096 {
        normalize(path)
    } else {
        follow(path, 8)
    }
}

/// What a path with `*` in it stands for on disk, as in the shell; nothing for one without.
pub fn expand_stars(path: &Path) -> Vec<PathBuf> {
    let has_star = |path: &Path| path.as_os_str().as_encoded_bytes().contains(&b'*');
    let Some(start) = path
        .ancestors()
        .find(|above| !has_star(above))
        .filter(|start| *start != path)
    else {
        return Vec::new();
    };
    path.iter().skip(start.iter().count()).fold(
        vec![start.into()],
        |folders: Vec<PathBuf>, pattern| {
            let pattern = pattern.to_string_lossy();
            let fits = |name: &str| {
                wildcard(&pattern, name) && (pattern.starts_with('.') || !name.starts_with('.'))
            };
            let entries = folders
                .iter()
                .flat_map(|folder| folder.read_dir().into_iter().flatten().flatten());
            entries
                .filter(|entry| fits(&entry.file_name().to_string_lossy()))
                .take(LOOK_LIMIT)
                .map(|entry| entry.path())
                .collect()
        },
    )
}

pub fn expand_home(text: &str) -> PathBuf {
    match (Path::new(text).strip_prefix("~"), dirs::home_dir()) {
        (Ok(rest), Some(home)) => home.join(rest),
        _ => text.into(),
    }
}

pub fn with_slashes(path: &Path) -> String {
    path.to_string_lossy()
        .replace(std::path::MAIN_SEPARATOR, "/")
}

impl TryFrom<String> for RelPath {
    type Error = anyhow::Error;
    fn try_from(text: String) -> Result<Self> {
        Self::new(&text)
    }
}

impl Deref for RelPath {
    type Target = str;
    fn deref(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for RelPath {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(&self.0)
    }
}
