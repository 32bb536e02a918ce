//! Where a guard is written down, and whose it is.

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use crate::base::diagnostic::Location;
use crate::base::locate;
use crate::base::path::RelPath;
use crate::project::Project;

/// Holds a file for each package that has guards, in the project and in each of its scopes.
pub const FOLDER: &str = ".claude/guards";

#[derive(Clone, Default)]
pub struct Home {
    /// `None` for the project's own guards.
    pub package: Option<String>,
    /// The folder of a monorepo that the package is installed for.
    pub scope: Option<RelPath>,
    pub file: String,
    /// A hook has no use for line numbers, so they are looked up in this when they are asked for.
    pub(super) text: Arc<str>,
    /// The line of each guard in `text`, shared by them all.
    pub(super) lines: Arc<OnceLock<Vec<usize>>>,
    pub(super) index: usize,
}

impl Home {
    pub fn of_project(file: &str) -> Self {
        Self {
            file: file.into(),
            ..Self::default()
        }
    }

    pub fn of_package(package: &str, file: &str) -> Self {
        Self {
            package: Some(package.into()),
            ..Self::of_project(file)
        }
    }

    /// `None` unless `path` is where the guards of a package are installed.
    pub fn installed_at(path: &RelPath) -> Option<Self> {
        let (folder, name) = path.rsplit_once('/')?;
        let package = name.strip_suffix(".yaml")?;
        let scope = match folder.strip_suffix(FOLDER)? {
            "" => None,
            above => Some(RelPath::new(above.strip_suffix('/')?).ok()?),
        };
        Some(Self {
            scope,
            ..Self::of_package(package, path)
        })
    }

    pub fn location(&self) -> Location {
        let lines = self
            .lines
            .get_or_init(|| locate::items_in_yaml(&self.text, "guards"));
        let line = match lines.get(self.index) {
            Some(line) => *line,
            None => locate::in_yaml(&self.text, &["guards", &self.index.to_string()]),
        };
        Location::line(&self.file, line)
    }

    /// The folder that the guard's paths start from, and that its checks run in.
    pub fn folder(&self, project: &Project) -> PathBuf {
        match &self.scope {
            Some(scope) => project.path(scope),
            None => project.root.clone(),
        }
    }

    /// A path of the project as the guard's patterns see it; `None` outside its scope.
    pub fn view(&self, path: &RelPath) -> Option<RelPath> {
        match &self.scope {
            Some(scope) => RelPath::new(path.inside(scope)?).ok(),
            None => Some(path.clone()),
        }
    }

    /// The id under which the guard is known in a project.
    pub(super) fn full_id(&self, id: &str) -> String {
        match &self.package {
            Some(package) => format!("{package}/{id}"),
            None => id.into(),
        }
    }
}
