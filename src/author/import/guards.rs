//! Carries the project's own guards into the package.

use anyhow::Result;
use serde_json::json;

use super::{Import, hook_files, not_shared};
use crate::base::path::RelPath;
use crate::catalog::manifest;
use crate::guard::own::{self, PackageFile, Packaged};

impl Import<'_> {
    pub(super) fn take_guards(&mut self) -> Result<()> {
        let mut files = Vec::new();
        for file in own::FILES {
            let Some(text) = self.reader.text(&self.project.path(file))? else {
                continue;
            };
            let original = RelPath::known(file);
            self.list(&["guards"], original.name().into());
            self.copies.insert(RelPath::new(original.name())?, original);
            let shown = file.into();
            files.push(PackageFile { shown, text });
        }
        for guard in Packaged::of(self.name, files)?.as_written()? {
            for check in [guard.after_edit, guard.before_stop].into_iter().flatten() {
                self.take_files_of_check(&guard.id, &check.run)?;
            }
        }
        Ok(())
    }

    /// A file below `.claude/` is installed at the same path, so the command stays as it is.
    fn take_files_of_check(&mut self, id: &str, run: &str) -> Result<()> {
        for word in hook_files::words(&json!({ "command": run })) {
            let file = RelPath::new(&word.text).ok();
            let Some(file) = file.filter(|file| self.project.path(file).is_file()) else {
                continue;
            };
            match file.inside(".claude") {
                Some(inner) if !manifest::is_reserved(inner) && !file.is_local() => {
                    self.take(inner)?;
                }
                _ => {
                    let message = format!("the guard `{id}` uses {file}, which is not imported");
                    self.reader.warn(not_shared(message));
                }
            }
        }
        Ok(())
    }
}
