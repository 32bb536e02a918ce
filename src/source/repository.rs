//! What the git repository around a folder holds, as far as the files on disk cannot show it.

use std::collections::BTreeMap;
use std::ops::Bound;
use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::base::disk::Reader;
use crate::base::git;

/// How git records a file.
#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    Plain,
    Executable,
    Link,
}

/// The files that git tracks, by their whole paths.
pub struct Index(BTreeMap<PathBuf, Mode>);

impl Index {
    /// Of all below `folder`. It starts git, and is `None` if that fails.
    pub fn below(folder: &Path) -> Option<Self> {
        let listed = git::ask(folder, &["ls-files", "--stage", "-z"], "")?;
        let mut files = BTreeMap::new();
        for (stage, name) in listed.split('\0').filter_map(|it| it.split_once('\t')) {
            let mode = match stage.split(' ').next() {
                Some("100755") => Mode::Executable,
                Some("120000") => Mode::Link,
                _ => Mode::Plain,
            };
            files.insert(folder.join(name), mode);
        }
        Some(Self(files))
    }

    pub fn mode(&self, file: &Path) -> Option<Mode> {
        self.0.get(file).copied()
    }

    /// Whether git tracks this file, or any in this folder.
    pub fn holds(&self, path: &Path) -> bool {
        let mut rest = self
            .0
            .range::<Path, _>((Bound::Included(path), Bound::Unbounded));
        rest.next().is_some_and(|(file, _)| file.starts_with(path))
    }
}

/// Lets the stat cache notice a `git add` in the work tree at `top`.
pub fn watch_index(top: &Path, reader: &Reader) -> Result<()> {
    reader.stat(&git::folder_of(top).join("index"))?;
    Ok(())
}

pub fn may_be_text_link(content: &[u8]) -> bool {
    (1..=1024).contains(&content.len()) && !content.contains(&b'\n')
}

/// Where a link leads that git has checked out as a text file, as it does with
/// `core.symlinks=false`. Git is asked only about a file that holds nothing but a path.
pub fn target_of_text_link(file: &Path, content: &[u8]) -> Option<PathBuf> {
    if !may_be_text_link(content) {
        return None;
    }
    let target = file.parent()?.join(str::from_utf8(content).ok()?);
    if !target.exists() {
        return None;
    }
    let real = dunce::canonicalize(file).ok()?;
    let mode = Index::below(real.parent()?)?.mode(&real)?;
    if mode == Mode::Link {
        Some(target)
    } else {
        None
    }
}
