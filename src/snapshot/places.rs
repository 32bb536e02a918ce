//! The places in a project at which a command may destroy something.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use globset::GlobMatcher;

use super::select::is_dependency;
use crate::base::path;
use crate::guard::shell::Loss;

#[derive(Default)]
pub struct Places(pub(super) Vec<Place>);

pub struct Place {
    /// A file or folder that exists.
    pub start: PathBuf,
    /// Which of the paths below it are meant.
    glob: Option<GlobMatcher>,
    /// Only some of its files will go, and it is not known which.
    pub is_vague: bool,
}

impl Places {
    /// Starts no program, so that a command with nothing to lose costs no more than this.
    pub fn of(losses: Vec<Loss>, root: &Path) -> Self {
        // What is written to a link replaces the file behind it.
        let behind_links = losses.iter().filter_map(|loss| match loss {
            Loss::Path(link) if link.is_symlink() && link.is_file() => Some(path::resolve(link)),
            _ => None,
        });
        let behind_links: Vec<Loss> = behind_links.map(Loss::Path).collect();
        let places = losses
            .into_iter()
            .chain(behind_links)
            .filter_map(|loss| match loss {
                Loss::Path(path) => Place::new(&path, root, false),
                Loss::Somewhere(folder) => Place::new(&folder, root, true),
                Loss::Anywhere => Place::new(root, root, true),
            });
        // Each word that cannot be known names the whole project, and one look is enough.
        let mut vague = BTreeSet::new();
        let is_new =
            |it: &Place| !it.is_vague || it.glob.is_some() || vague.insert(it.start.clone());
        Self(places.filter(is_new).collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl Place {
    fn new(given: &Path, root: &Path, is_vague: bool) -> Option<Self> {
        let is_pattern = |path: &Path| path.to_string_lossy().contains(['*', '?', '[', '{']);
        // A name such as `[id].tsx` is a file if there is one.
        let fixed = given
            .ancestors()
            .find(|it| !is_pattern(it) || it.symlink_metadata().is_ok())?;
        let pattern = path::with_slashes(given.strip_prefix(fixed).ok()?);
        // A link is deleted as such, unless the path goes on through it.
        let mut start = match (fixed.parent(), fixed.file_name()) {
            (Some(folder), Some(name)) if pattern.is_empty() => path::resolve(folder).join(name),
            _ => path::resolve(fixed),
        };
        let mut glob = None;
        if !pattern.is_empty() {
            glob = path::glob(&pattern).ok();
        }
        if root.starts_with(&start) && start != root {
            (start, glob) = (root.into(), None);
        }
        let inner = start.strip_prefix(root).ok()?;
        if start.symlink_metadata().is_err() || inner.starts_with(".git") || is_dependency(inner) {
            return None;
        }
        Some(Self {
            start,
            glob,
            is_vague,
        })
    }

    pub fn holds(&self, file: &Path) -> bool {
        file.strip_prefix(&self.start).is_ok_and(|inner| {
            let mut above = inner.ancestors();
            self.glob
                .as_ref()
                .is_none_or(|glob| above.any(|it| glob.is_match(it)))
        })
    }
}
