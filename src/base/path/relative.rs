//! The one relative-path type. Whatever holds a `RelPath` cannot point outside its root.

use std::borrow::Borrow;
use std::fmt;
use std::ops::Deref;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, bail};
use serde::{Deserialize, Serialize, Serializer};

use crate::base::diagnostic::{Code, Diagnostic, Location};

/// Cheap to clone, since a plan keeps each path in several maps.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize)]
#[serde(try_from = "String")]
pub struct RelPath(Arc<str>);

impl RelPath {
    /// Accepts `/` and `\` as separators, and drops `.` and empty parts.
    pub fn new(text: &str) -> Result<Self> {
        if is_plain(text) {
            return Ok(Self(text.into()));
        }
        let parts: Vec<&str> = text
            .split(['/', '\\'])
            .filter(|part| !matches!(*part, "" | "."))
            .collect();
        let has_drive = parts.iter().any(|part| has_drive(part));
        if text.starts_with(['/', '\\']) || has_drive || parts.contains(&"..") {
            bail!(
                Diagnostic::new(Code::Invalid, format!("`{text}` leaves its folder"))
                    .help("use a relative path without `..`")
            );
        }
        if parts.is_empty() || text.chars().any(char::is_control) {
            bail!(Diagnostic::new(
                Code::Invalid,
                format!("{text:?} is not a usable file name")
            ));
        }
        Ok(Self(parts.join("/").into()))
    }

    /// For paths spelt out in this program.
    pub fn known(text: &'static str) -> Self {
        Self(text.into())
    }

    pub fn below(root: &Path, path: &Path) -> Result<Self> {
        let rest = path
            .strip_prefix(root)
            .with_context(|| format!("{} is outside {}", path.display(), root.display()))?;
        Self::of(rest, path)
    }

    /// `rest` is the end of `path`, which an error names.
    pub fn of(rest: &Path, path: &Path) -> Result<Self> {
        let Some(rest) = rest.to_str() else {
            bail!(
                Diagnostic::new(Code::Encoding, "the name is not UTF-8")
                    .at(Location::file(path.display()))
                    .help("rename it")
            );
        };
        Self::new(rest)
    }

    pub fn join(&self, rest: &str) -> Result<Self> {
        if is_plain(rest) {
            return Ok(Self([self, "/", rest].concat().into()));
        }
        Ok(Self([self, "/", &Self::new(rest)?].concat().into()))
    }

    /// This path below a folder that is spelt out in this program; an empty one changes nothing.
    pub fn under(&self, folder: &'static str) -> Self {
        if folder.is_empty() {
            self.clone()
        } else {
            Self([folder, "/", self].concat().into())
        }
    }

    pub fn name(&self) -> &str {
        let slash = memchr::memrchr(b'/', self.0.as_bytes());
        &self.0[slash.map_or(0, |at| at + 1)..]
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

    /// The rest of this path, if it lies in `folder`.
    pub fn inside(&self, folder: &str) -> Option<&str> {
        self.0.strip_prefix(folder)?.strip_prefix('/')
    }

    /// This path, then each folder above it.
    pub fn ancestors(&self) -> impl Iterator<Item = &str> {
        std::iter::successors(Some(&*self.0), |path| Some(path.rsplit_once('/')?.0))
    }

    pub fn is_local(&self) -> bool {
        is_local(self.name())
    }
}

/// Whether there is nothing to drop or to refuse. That holds for nearly all of a run's many paths.
fn is_plain(text: &str) -> bool {
    let is_usual = |byte: &u8| byte.is_ascii_graphic() && !matches!(byte, b':' | b'\\');
    let mut parts = text.as_bytes().split(|byte| *byte == b'/');
    parts.all(|part| !matches!(part, b"" | b"." | b"..") && part.iter().all(is_usual))
}

/// Whether Windows would read the start of this name as a drive, like `C:`.
pub fn has_drive(name: &str) -> bool {
    name.as_bytes().get(1) == Some(&b':')
}

/// `*.local.*`: the user's personal files, which orchex never writes.
pub fn is_local(file_name: &str) -> bool {
    const MARK: &[u8] = b".local.";
    let name = file_name.as_bytes();
    let mut runs = memchr::memchr_iter(b'.', name).filter_map(|at| name.get(at..at + MARK.len()));
    runs.any(|run| run.eq_ignore_ascii_case(MARK))
}

/// A name that becomes one file or folder.
pub fn check_name(name: &str) -> Result<()> {
    if &*RelPath::new(name)? != name || name.contains('/') {
        let message = format!("`{name}` cannot be a name: it holds a path separator");
        bail!(Diagnostic::new(Code::Invalid, message));
    }
    Ok(())
}

impl TryFrom<String> for RelPath {
    type Error = anyhow::Error;
    fn try_from(text: String) -> Result<Self> {
        Self::new(&text)
    }
}

impl Serialize for RelPath {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self)
    }
}

impl Borrow<str> for RelPath {
    fn borrow(&self) -> &str {
        self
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
