//! A project in a linked git worktree, and the same project in the main checkout.
//!
//! Hooks ask this too, so it reads git's files and starts no git.

use std::fs;
use std::path::{Path, PathBuf};

use super::Project;
use crate::base::{git, path};

/// The top folders of a linked worktree and of its main checkout.
struct Linked {
    top: PathBuf,
    main: PathBuf,
}

impl Linked {
    /// `None` in a main checkout, in a submodule, and where the repository is bare.
    fn around(folder: &Path) -> Option<Self> {
        let top = git::top_of(folder)?;
        let entry = path::resolve(&git::linked_folder_of(top)?);
        let worktrees = entry.parent().filter(|it| it.ends_with(".git/worktrees"))?;

        // Any folder can claim to be a worktree, so the repository must name it in return.
        let named = fs::read_to_string(entry.join("gitdir")).ok()?;
        if path::resolve(&entry.join(named.trim())) != top.join(".git") {
            return None;
        }
        Some(Self {
            top: top.into(),
            main: worktrees.parent()?.parent()?.into(),
        })
    }

    fn in_main(&self, folder: &Path) -> Option<PathBuf> {
        let inside = folder.strip_prefix(&self.top).ok()?;
        Some(self.main.components().chain(inside.components()).collect())
    }
}

impl Project {
    /// This project as it is checked out in the client's worktree that holds `path`, if one does.
    pub fn worktree_at(&self, path: &Path) -> Option<Self> {
        let worktrees = self.root.join(".claude/worktrees");
        let root = worktrees.join(path.strip_prefix(&worktrees).ok()?.iter().next()?);
        if !root.join(".git").exists() {
            return None;
        }
        Some(Self {
            root,
            ..self.clone()
        })
    }

    /// The same project in the main checkout, if this one is in a linked worktree.
    pub fn in_main_checkout(&self) -> Option<Self> {
        let root = Linked::around(&self.root)?.in_main(&self.root)?;
        Some(Self::rooted(&root))
    }

    /// Where a folder is that the intent names. A worktree has its own copy of what is in the
    /// repository, and shares what lies beside the main checkout.
    pub fn locate(&self, given: &str, exists: impl Fn(&Path) -> bool) -> PathBuf {
        let given = path::expand_home(given);
        let own = self.root.join(&given);
        if given.is_absolute() {
            return own;
        }
        let Some(linked) = Linked::around(&self.root) else {
            return own;
        };
        let shared = linked.in_main(&self.root).unwrap_or_default().join(&given);
        let (first, second) = if path::normalize(&own).starts_with(&linked.top) {
            (own, shared)
        } else {
            (shared, own)
        };
        if !exists(&first) && exists(&second) {
            second
        } else {
            first
        }
    }

    /// The root from which `locate` looks for this folder first.
    pub(super) fn root_for(&self, folder: &Path) -> PathBuf {
        Linked::around(&self.root)
            .filter(|linked| !folder.starts_with(&linked.top))
            .and_then(|linked| linked.in_main(&self.root))
            .unwrap_or_else(|| self.root.clone())
    }
}
