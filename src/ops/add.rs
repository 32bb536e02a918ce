//! Adds a source and installs from it, in one step.

use anyhow::Result;

use super::workspace::Workspace;
use crate::base::path::RelPath;

pub struct Wanted<'a> {
    pub address: &'a str,
    pub names: &'a [String],
    pub scope: Option<&'a RelPath>,
}

/// Returns the headline.
pub fn add(_workspace: &mut Workspace, _wanted: &Wanted) -> Result<String> {
    Ok(String::new())
}
