//! Tells whether a wrong executable bit can be put right. Some file systems show every file as
//! executable, and some none.

use std::fs::{File, Metadata};
use std::io;
use std::path::Path;
use std::sync::OnceLock;

use crate::base::disk;
use crate::project::{INTENT, LOCK, Project};

/// Each answer is found once, and only when a bit is wrong.
pub struct Modes<'a> {
    project: &'a Project,
    all_are_executable: OnceLock<bool>,
    none_can_be: OnceLock<bool>,
}

impl<'a> Modes<'a> {
    pub fn new(project: &'a Project) -> Self {
        Self {
            project,
            all_are_executable: OnceLock::new(),
            none_can_be: OnceLock::new(),
        }
    }

    /// Whether writing the file again could give it this bit.
    pub fn can_become(&self, executable: bool) -> bool {
        if executable {
            let folder = self.project.path(".claude");
            let probe = || keeps_the_bit(&folder).is_ok_and(|keeps| !keeps);
            !self.none_can_be.get_or_init(probe)
        } else {
            // orchex never makes these executable.
            let shows_bit = |name| {
                self.project
                    .path(name)
                    .metadata()
                    .map(|meta| has_bit(&meta))
            };
            let probe = || {
                shows_bit(LOCK)
                    .or_else(|_| shows_bit(INTENT))
                    .unwrap_or(false)
            };
            !self.all_are_executable.get_or_init(probe)
        }
    }
}

fn has_bit(meta: &Metadata) -> bool {
    disk::is_executable(meta) == Some(true)
}

/// No existing file can tell, so this tries it on one that has no name and leaves no trace.
fn keeps_the_bit(folder: &Path) -> io::Result<bool> {
    let file: File = tempfile::tempfile_in(folder)?;
    #[cfg(unix)]
    {
        // Such a file system may refuse the call, or ignore it.
        _ = file.set_permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    }
    Ok(has_bit(&file.metadata()?))
}
