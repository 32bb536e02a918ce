//! The commands that work on a catalog: `new`, `import`, `export` and `check`.

pub(super) mod addition;
mod check;
mod export;
mod import;
mod new;

use std::path::Path;

use anyhow::Result;

use super::args::Common;
use crate::author;
use crate::project::Project;

pub use check::{annotate, check};
pub use export::{Export, export};
pub use import::{Import, import};
pub use new::{New, new};

/// The catalog that a command is run in, if it is run in one.
pub fn catalog_here(common: &Common) -> Result<Option<Project>> {
    let project = common.project()?;
    if common.global {
        return Ok(None);
    }
    let start = common.project.as_deref().unwrap_or(Path::new("."));
    author::catalog_around(start, &project)
}
