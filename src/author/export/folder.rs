//! The folder that an export goes into. A record in it says which files an export has written, so
//! that the next one replaces and removes no others.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::Serialize;
use serde_json::{Value, json};

use super::{Export, MARKETPLACE, json_file};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::disk::{FileData, Reader};
use crate::base::json;
use crate::base::path::{self, RelPath};
use crate::ops::files;
use crate::project::Project;
use crate::reconcile::plan::{Action, FileWrite, State};

const RECORD: &str = ".orchex-export.json";

pub struct Folder {
    root: PathBuf,
    reader: Reader,
    /// The hash of each file that the last export wrote.
    written: BTreeMap<RelPath, String>,
}

#[derive(Serialize)]
pub struct Difference {
    pub path: RelPath,
    pub state: State,
    pub action: Action,
    #[serde(skip)]
    wanted: Option<FileData>,
}

impl Folder {
    /// It need not exist.
    pub fn open(root: &Path) -> Result<Self> {
        let (root, reader) = (path::resolve(root), Reader::stamping());
        let record = root.join(RECORD);
        let written = match reader.text(&record)? {
            Some(text) => json::parse(&text, record.display())?,
            None => BTreeMap::new(),
        };
        Ok(Self {
            root,
            reader,
            written,
        })
    }

    /// People have installed from it under this name, whatever the catalog's folder is called.
    pub fn marketplace_name(&self) -> Option<String> {
        self.stated(MARKETPLACE)["name"].as_str().map(String::from)
    }

    fn stated(&self, file: &str) -> Value {
        let text = self.reader.text(&self.root.join(file)).ok().flatten();
        serde_json::from_str(&text.unwrap_or_default()).unwrap_or_default()
    }

    /// With `force`, a file that no export wrote is replaced too, after a backup.
    pub fn compare(&self, export: &Export, force: bool) -> Result<Vec<Difference>> {
        let paths: BTreeSet<&RelPath> = export.files.keys().chain(self.written.keys()).collect();
        let mut differences = Vec::new();
        for path in paths {
            let wanted = export.files.get(path);
            let actual = self.reader.data(&self.root.join(&**path))?;
            let is_ours = actual.as_ref().map(FileData::hash).as_ref() == self.written.get(path);
            let (state, action) = match (wanted, &actual) {
                (Some(_), None) => (State::Missing, Action::Create),
                (Some(wanted), Some(actual)) if wanted.hash() == actual.hash() => {
                    if !cfg!(unix) || wanted.is_executable() == actual.is_executable() {
                        continue;
                    }
                    (State::Stale, Action::Update)
                }
                (Some(_), Some(_)) if is_ours => (State::Stale, Action::Update),
                (None, Some(_)) if is_ours => (State::Orphaned, Action::Delete),
                // It is gone, or somebody has made it their own.
                (None, _) => continue,
                (Some(_), Some(_)) if force => (State::Conflict, Action::Update),
                (Some(_), Some(_)) => (State::Conflict, Action::Keep),
            };
            differences.push(Difference {
                path: path.clone(),
                state,
                action,
                wanted: wanted.cloned(),
            });
        }
        Ok(differences)
    }

    /// A client that has a plugin takes it anew only when its version changes.
    pub fn unchanged_versions(
        &self,
        export: &Export,
        differences: &[Difference],
    ) -> Vec<Diagnostic> {
        let changed: BTreeSet<&str> = differences
            .iter()
            .filter_map(|it| it.path.inside("plugins")?.split('/').next())
            .collect();
        let mut warnings = Vec::new();
        for name in &export.plugins {
            let manifest = format!("plugins/{name}/.claude-plugin/plugin.json");
            let new = RelPath::new(&manifest).ok().and_then(|path| {
                let blob = export.files.get(&path)?.in_memory()?;
                serde_json::from_slice::<Value>(&blob.bytes).ok()
            });
            if changed.contains(name.as_str())
                && new.is_some_and(|new| new["version"] == self.stated(&manifest)["version"])
            {
                let message = format!(
                    "{name} changes and keeps its version, so clients that have it will not update"
                );
                warnings.push(
                    Diagnostic::new(Code::Caution, message).help("raise `version` in its manifest"),
                );
            }
        }
        warnings
    }

    /// Returns the folder of any backups.
    pub fn write(&self, export: &Export, differences: &[Difference]) -> Result<Option<PathBuf>> {
        let write = |path: &RelPath, data: Option<FileData>, backup: bool| FileWrite {
            data,
            ..FileWrite::deletion(path.clone(), backup)
        };
        let mut writes: Vec<FileWrite> = differences
            .iter()
            .map(|it| write(&it.path, it.wanted.clone(), it.state == State::Conflict))
            .collect();
        // A folder can take the place of a file only once that is gone.
        writes.sort_by_key(|write| write.data.is_some());
        let hashes: BTreeMap<_, _> = export
            .files
            .iter()
            .map(|(path, data)| (path.clone(), data.hash()))
            .collect();
        if hashes != self.written {
            let record = json_file(&json!(hashes));
            writes.push(write(&RelPath::known(RECORD), Some(record), false));
        }

        let made = fs::create_dir_all(&self.root);
        made.with_context(|| format!("cannot make {}", self.root.display()))?;
        let project = Project::at(&self.root)?;
        let backups = files::carry_out(&project, writes, &self.reader, &project.lock()?)?;
        let gone = differences.iter().filter(|it| it.action == Action::Delete);
        let folders: BTreeSet<&str> = gone.flat_map(|it| it.path.ancestors().skip(1)).collect();
        // The inner ones go first. One that still holds something stays.
        for folder in folders.into_iter().rev() {
            _ = fs::remove_dir(self.root.join(folder));
        }
        Ok(backups)
    }
}
