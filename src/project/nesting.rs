//! The projects that lie around one.

use std::path::Path;

use super::{INTENT, Project};

impl Project {
    /// The nearest comes first.
    pub fn enclosing(&self) -> Vec<Project> {
        let mut found = Vec::new();
        for outer in self.root.ancestors().skip(1).filter_map(set_up_at) {
            let mut within = std::iter::once(self).chain(&found);
            if !within.any(|inner| is_worktree_of(inner, &outer)) {
                found.push(outer);
            }
        }
        found
    }
}

/// A worktree may lie in its main checkout, and is then the same project, not one inside it.
fn is_worktree_of(inner: &Project, outer: &Project) -> bool {
    let main = inner.in_main_checkout();
    main.is_some_and(|main| main.root == outer.root) && inner.path(INTENT).exists()
}

pub fn set_up_at(folder: &Path) -> Option<Project> {
    if !folder.join(INTENT).exists() {
        return None;
    }
    Project::at(folder).ok().filter(|it| !it.is_user_tier())
}
