//! A project on disk: where it is, what it asks for (`intent`) and what orchex owns (`lock`).

pub mod calls;
pub mod exclusive;
pub mod intent;
pub mod lock;
pub mod nesting;
pub mod salvage;
pub mod scopes;
mod synced;
pub mod tool_files;
mod worktree;

use std::env;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::folders;
use crate::base::path::{self, RelPath};

pub const INTENT: &str = ".claude/orchestra.json";
pub const LOCK: &str = ".claude/orchestra.lock";
pub const SETTINGS: &str = ".claude/settings.json";
pub const FACETS: &str = ".claude/facets";
pub const STATE: &str = ".claude/state";
/// The parts of `.claude` that are looked for in `Project::private`.
const PRIVATE: [&str; 4] = ["state", "logs", "guards.yaml", "guards.yml"];

#[derive(Clone)]
pub struct Project {
    pub root: PathBuf,
    /// Where `.claude` is. For the user tier, `CLAUDE_CONFIG_DIR` may name it otherwise.
    claude: PathBuf,
    /// Where state, logs and guards are. It differs when the user tier's hooks work in a project.
    private: PathBuf,
}

fn user_folder() -> Option<PathBuf> {
    let named = env::var_os("CLAUDE_CONFIG_DIR").filter(|dir| !dir.is_empty());
    named
        .and_then(|dir| std::path::absolute(dir).ok())
        .or_else(|| Some(folders::home()?.join(".claude")))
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
        let Some(folder) = user_folder() else {
            bail!(
                Diagnostic::new(Code::Missing, "there is no home folder")
                    .help("set HOME or CLAUDE_CONFIG_DIR")
            );
        };
        let (Some(parent), Some(name)) = (folder.parent(), folder.file_name()) else {
            let message = format!("{} cannot hold the user tier", folder.display());
            bail!(Diagnostic::new(Code::Invalid, message));
        };
        let root = dunce::canonicalize(parent)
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

    /// What to tell somebody who finds it without an intent.
    pub fn way_to_set_up(&self) -> &'static str {
        if self.is_user_tier() {
            "run `orchex install PACKAGE --global` first"
        } else {
            "run `orchex setup essential` or `orchex add ADDRESS` there, \
             or name the project with `--project DIR`"
        }
    }

    /// Lets the user tier's hooks enforce the user's guards, and leave nothing behind in a project.
    pub fn keeping_state_in(self, tier: &Self) -> Self {
        Self {
            private: tier.private.clone(),
            ..self
        }
    }

    pub fn at(folder: &Path) -> Result<Self> {
        let root = dunce::canonicalize(folder)
            .with_context(|| format!("cannot open the project folder `{}`", folder.display()))?;
        if !root.is_dir() {
            let message = format!("{} is not a folder", folder.display());
            bail!(
                Diagnostic::new(Code::Usage, message).help("give `--project` the project's root")
            );
        }
        Ok(Self::rooted(&root))
    }

    /// The nearest folder that has an intent or is a git root, or else where the search began.
    pub fn discover() -> Result<Self> {
        let start = env::var_os("CLAUDE_PROJECT_DIR")
            .filter(|dir| !dir.is_empty())
            .unwrap_or_else(|| ".".into());
        Self::around(Path::new(&start))
    }

    pub fn around(start: &Path) -> Result<Self> {
        let start = Self::at(start)?;
        let is_root = |folder: &&Path| folder.join(".git").exists() || folder.join(INTENT).exists();
        match start.root.ancestors().find(is_root).map(Self::rooted) {
            // The user tier has an intent too, but is not the project of all that is below it.
            Some(found) if found.root == start.root || !found.is_user_tier() => Ok(found),
            _ => Ok(start),
        }
    }

    /// Where a path of this project is on disk.
    pub fn path(&self, relative: &str) -> PathBuf {
        if matches!(relative, ".claude" | ".claude/") {
            return self.claude.clone();
        }
        let Some(rest) = relative.strip_prefix(".claude/") else {
            return self.root.join(relative);
        };
        if PRIVATE.contains(&rest.split('/').next().unwrap_or_default()) {
            self.private.join(rest)
        } else {
            self.claude.join(rest)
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
        let root = self.root_for(folder);
        let mut ancestors = root.ancestors().enumerate();
        let Some((ups, common)) = ancestors.find(|(_, above)| folder.starts_with(above)) else {
            return path::with_slashes(folder);
        };

        // A folder in or beside the project moves with it. One further off may not.
        if ups > 1 {
            if let Some(home) = folders::home().map(|home| path::resolve(&home))
                && home.starts_with(common)
                && let Ok(rest) = folder.strip_prefix(&home)
            {
                return path::with_slashes(&Path::new("~").join(rest));
            }
            if common.parent().is_none() {
                return path::with_slashes(folder);
            }
        }

        let mut relative: PathBuf = std::iter::repeat_n("..", ups).collect();
        relative.extend(folder.strip_prefix(common).unwrap_or(folder));
        if relative.as_os_str().is_empty() {
            ".".into()
        } else {
            path::with_slashes(&relative)
        }
    }
}
