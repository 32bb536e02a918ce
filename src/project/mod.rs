//! A project on disk: where it is, what it asks for (`intent`) and what orchex has recorded (`lock`).

pub mod exclusive;
pub mod intent;
pub mod lock;

use std::env;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use crate::base::path::{self, RelPath};

pub const INTENT: &str = ".claude/orchestra.json";
pub const LOCK: &str = ".claude/orchestra.lock";
pub const SETTINGS: &str = ".claude/settings.json";
pub const FACETS: &str = ".claude/facets";
pub const STATE: &str = ".claude/state";

#[derive(Clone)]
pub struct Project {
    pub root: PathBuf,
}

impl Project {
    pub fn at(folder: &Path) -> Result<Self> {
        let root = folder.canonicalize().with_context(|| {
            format!("cannot open the project folder `{}` (a bare `--project` goes last)", folder.display())
        })?;
        if !root.is_dir() {
            bail!("{} is not a folder; give `--project` the project's root", folder.display());
        }
        Ok(Self { root })
    }

    /// The nearest folder with an intent, not past the git root; else that git root; else where the search began.
    pub fn discover() -> Result<Self> {
        let start = env::var_os("CLAUDE_PROJECT_DIR").filter(|dir| !dir.is_empty()).unwrap_or_else(|| ".".into());
        Self::around(Path::new(&start))
    }

    pub fn around(start: &Path) -> Result<Self> {
        let start = Self::at(start)?;
        let found = start.root.ancestors().find(|folder| folder.join(INTENT).exists() || folder.join(".git").exists());
        Ok(found.map_or_else(|| start.clone(), |root| Self { root: root.into() }))
    }

    pub fn path(&self, relative: &str) -> PathBuf {
        self.root.join(relative)
    }

    pub fn state(&self, name: &str) -> PathBuf {
        self.path(STATE).join(name)
    }

    /// A path as the user or a client gave it, if it lies in this project.
    pub fn relative(&self, path: &Path) -> Option<RelPath> {
        let below = |path: PathBuf| RelPath::below(&self.root, &path).ok();
        below(path::normalize(path)).or_else(|| below(path::resolve(path)))
    }

    /// How to record a folder so that it means the same in every clone, where that is possible.
    pub fn portable(&self, folder: &Path) -> String {
        let home = dirs::home_dir().map(|home| path::resolve(&home));
        let mut shared = self.root.ancestors().enumerate();
        let Some((ups, common)) = shared.find(|(_, above)| folder.starts_with(above)) else {
            return path::with_slashes(folder);
        };
        let rest = folder.strip_prefix(common).unwrap_or(folder);
        let text = match home.as_deref().and_then(|home| Some((home, folder.strip_prefix(home).ok()?))) {
            Some((home, rest)) if ups > 1 && home.starts_with(common) => Path::new("~").join(rest),
            _ if ups > 1 && common.parent().is_none() => folder.into(),
            _ => std::iter::repeat_n(Path::new(".."), ups).chain(rest.iter().map(Path::new)).collect(),
        };
        if text.as_os_str().is_empty() { ".".into() } else { path::with_slashes(&text) }
    }
}
