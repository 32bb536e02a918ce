//! The projects that this user has synced, by a record outside them.
//!
//! Nothing in a repository can say that its code may run, since a clone brings all of that along.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use super::Project;
use crate::base::folders;
use crate::base::{disk, text};

impl Project {
    /// Called after each run that has written, or found nothing to write. A record that cannot be
    /// saved holds hooks back, and the session then says so.
    pub fn note_synced(&self, is_leaving: bool) {
        let Some(record) = self.sync_record() else {
            return;
        };
        if is_leaving {
            _ = fs::remove_file(&record);
            // orchex's two folders go with their last record.
            for folder in record.ancestors().skip(1).take(2) {
                _ = fs::remove_dir(folder);
            }
        } else if !self.has_sync_record() {
            _ = save(&record, &self.root);
        }
    }

    /// A worktree counts as its main checkout does.
    pub fn is_synced(&self) -> bool {
        self.has_sync_record()
            || self
                .in_main_checkout()
                .is_some_and(|it| it.has_sync_record())
    }

    /// Where the record is or would be. The user tier needs none.
    pub fn sync_record(&self) -> Option<PathBuf> {
        if self.is_user_tier() {
            return None;
        }
        let name = text::hash(self.root.as_os_str().as_encoded_bytes());
        Some(records()?.join(name))
    }

    /// Those that have a record, and the user tier.
    pub fn all_synced() -> Vec<Self> {
        let records = records()
            .into_iter()
            .flat_map(fs::read_dir)
            .flatten()
            .flatten();
        let texts = records.filter_map(|record| fs::read_to_string(record.path()).ok());
        let projects = texts.filter_map(|text| Self::at(Path::new(text.lines().next()?)).ok());
        projects.chain(Self::user_tier()).collect()
    }

    fn has_sync_record(&self) -> bool {
        let recorded = self.sync_record().map(fs::read_to_string);
        matches!((recorded, identity(&self.root)), (Some(Ok(then)), Ok(now)) if then == now)
    }
}

fn records() -> Option<PathBuf> {
    let state = folders::state()?;
    Some(state.join("orchex/synced"))
}

fn save(record: &Path, root: &Path) -> io::Result<()> {
    let folder = record.parent().ok_or(io::ErrorKind::NotFound)?;
    disk::private_folder(folder)?;
    let mut file = NamedTempFile::new_in(folder)?;
    file.write_all(identity(root)?.as_bytes())?;
    file.persist(record)?;
    Ok(())
}

/// Tells this folder from another clone that is later put at the same path.
fn identity(root: &Path) -> io::Result<String> {
    let meta = root.metadata()?;
    #[cfg(unix)]
    let inode = std::os::unix::fs::MetadataExt::ino(&meta);
    #[cfg(not(unix))]
    let inode = 0;
    let age = meta
        .created()
        .ok()
        .map(|time| time.duration_since(std::time::UNIX_EPOCH));
    let born = age.and_then(Result::ok).unwrap_or_default().as_nanos();
    Ok(format!("{}\n{inode} {born}\n", root.display()))
}
