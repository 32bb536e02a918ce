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
const PRIVATE: [&str; 4] = ["state", "logs", "guards.yaml", "guards.yml"];

#[derive(Clone)]
pub struct Project {
    pub root: PathBuf,
    /// Where `.claude` is. For the user tier, `CLAUDE_CONFIG_DIR` may name it otherwise.
    claude: PathBuf,
    /// Where state, logs and guards are: the same, except when the user tier's hooks work in a project.
    private: PathBuf,
}

fn user_folder() -> Option<PathBuf> {
    let named = env::var_os("CLAUDE_CONFIG_DIR").filter(|dir| !dir.is_empty());
    named
        .and_then(|dir| std::path::absolute(dir).ok())
        .or_else(|| Some(dirs::home_dir()?.join(".claude")))
}

impl Project {
    fn rooted(root: &Path) -> Self {
        Self {
            root: root.into(),
            claude: root.join(".claude"),
            private: root.join(".claude"),
        }
    }

    pub fn user_tier() -> Result<Self> {
        let folder =
            user_folder().context("there is no home folder; set HOME or CLAUDE_CONFIG_DIR")?;
        let (Some(parent), Some(name)) = (folder.parent(), folder.file_name()) else {
            bail!("{} cannot hold the user tier", folder.display())
        };
        let root = parent
            .canonicalize()
            .with_context(|| format!("cannot open {}", parent.display()))?;
        Ok(Self {
            claude: root.join(name),
            private: root.join(name),
            root,
        })
    }

    pub fn is_user_tier(&self) -> bool {
        user_folder().is_some_and(|folder| path::resolve(&folder) == path::resolve(&self.claude))
    }

    /// So that the user tier's hooks enforce the user's guards, and leave nothing behind in the projects they work in.
    pub fn keeping_state_in(self, tier: &Self) -> Self {
        Self {
            private: tier.private.clone(),
            ..self
        }
    }

    /// This project as it is checked out in the one of Claude Code's worktrees that holds `path`, if any does.
    pub fn worktree_at(&self, path: &Path) -> Option<Self> {
        let worktrees = self.root.join(".claude/worktrees");
        let root = worktrees.join(path.strip_prefix(&worktrees).ok()?.iter().next()?);
        root.join(".git").exists().then(|| Self {
            root,
            ..self.clone()
        })
    }

    pub fn at(folder: &Path) -> Result<Self> {
        let root = folder
            .canonicalize()
            .with_context(|| format!("cannot open the project folder `{}`", folder.display()))?;
        if !root.is_dir() {
            bail!(
                "{} is not a folder; give `--project` the project's root",
                folder.display()
            );
        }
        Ok(Self::rooted(&root))
    }

    /// The nearest folder with an intent, not past the git root; else that git root; else where the search began.
    pub fn discover() -> Result<Self> {
        let start = env::var_os("CLAUDE_PROJECT_DIR")
            .filter(|dir| !dir.is_empty())
            .unwrap_or_else(|| ".".into());
        Self::around(Path::new(&start))
    }

    pub fn around(start: &Path) -> Result<Self> {
        let start = Self::at(start)?;
        // The user tier has an intent too, and is not the project of everything below the home folder.
        let is_root = |folder: &&Path| folder.join(".git").exists() || folder.join(INTENT).exists();
        let found = start
            .root
            .ancestors()
            .filter(is_root)
            .map(Self::rooted)
            .next();
        Ok(found
            .filter(|found| found.root == start.root || !found.is_user_tier())
            .unwrap_or(start))
    }

    pub fn path(&self, relative: &str) -> PathBuf {
        match relative
            .strip_prefix(".claude")
            .and_then(|rest| rest.strip_prefix('/').or(rest.is_empty().then_some("")))
        {
            Some(rest) if PRIVATE.contains(&rest.split('/').next().unwrap_or_default()) => {
                self.private.join(rest)
            }
            Some("") => self.claude.clone(),
            Some(rest) => self.claude.join(rest),
            None => self.root.join(relative),
        }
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
        let text = match home
            .as_deref()
            .and_then(|home| Some((home, folder.strip_prefix(home).ok()?)))
        {
            Some((home, rest)) if ups > 1 && home.starts_with(common) => Path::new("~").join(rest),
            _ if ups > 1 && common.parent().is_none() => folder.into(),
            _ => std::iter::repeat_n(Path::new(".."), ups)
                .chain(rest.iter().map(Path::new))
                .collect(),
        };
        if text.as_os_str().is_empty() {
            ".".into()
        } else {
            path::with_slashes(&text)
        }
    }
}
