//! Runs a transaction with the options of the command line.

use anyhow::Result;

use super::args::{Common, Writing};
use super::consent::Terminal;
use super::{Exit, changes};
use crate::ops::transaction::{self, Options, Outcome};
use crate::ops::workspace::Workspace;
use crate::project::Project;

impl Writing {
    /// The options of a run that the user attends.
    pub fn options(self) -> Options<'static> {
        Options {
            dry_run: self.dry_run,
            force: self.force,
            yes: self.yes,
            prompt: Some(&Terminal),
        }
    }
}

/// Runs the transaction. `edit` returns the headline.
pub fn converge(
    project: &Project,
    writing: Writing,
    edit: impl Fn(&mut Workspace) -> Result<String>,
) -> Result<Outcome> {
    transaction::run(project, writing.options(), edit)
}

/// Runs the transaction, and prints what it did.
pub fn run(
    common: &Common,
    writing: Writing,
    edit: impl Fn(&mut Workspace) -> Result<String>,
) -> Result<Exit> {
    let outcome = converge(&common.project()?, writing, edit)?;
    Ok(changes::report(common, &outcome, writing.dry_run))
}
