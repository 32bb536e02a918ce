//! The folders of a monorepo that have packages of their own.

use anyhow::Result;

use crate::base::path::RelPath;
use crate::project::Project;

/// The scope that `--in` names; `None` for the root.
pub fn locate(_project: &Project, given: &str) -> Result<Option<RelPath>> {
    RelPath::new(given).map(Some)
}
