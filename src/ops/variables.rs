//! Records the values of variables in the intent.

use anyhow::Result;

use super::workspace::Workspace;
use crate::base::path::RelPath;

/// Each assignment is `NAME=VALUE`, for the root or for one scope.
pub fn set(
    _workspace: &mut Workspace,
    _scope: Option<&RelPath>,
    _assignments: &[String],
) -> Result<()> {
    Ok(())
}
