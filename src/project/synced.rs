//! The projects that this user has synced, by a record outside them.

use super::Project;

impl Project {
    /// Called after each run that has written, or found nothing to write.
    pub fn note_synced(&self, _is_leaving: bool) {}
}
