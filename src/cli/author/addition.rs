//! The last step of `new` and `import`: write the files into the catalog, and list them.

use std::path::Path;

use anyhow::Result;
use serde::Serialize;

use crate::author::addition::{self, Addition};
use crate::base::disk::Reader;
use crate::base::path::RelPath;
use crate::base::ui::{self, GREEN};
use crate::cli::args::Common;
use crate::cli::{Exit, changes};

const MOST_LISTED: usize = 12;

#[derive(Serialize)]
struct Added {
    catalog: String,
    files: Vec<RelPath>,
}

/// `next` tells the user what to do afterwards.
pub fn finish(
    common: &Common,
    root: &Path,
    dry_run: bool,
    next: &str,
    draft: impl FnOnce(&Reader) -> Result<Addition>,
) -> Result<Exit> {
    let added = Added {
        catalog: root.to_string_lossy().into(),
        files: addition::make(root, dry_run, draft)?,
    };

    if common.json {
        ui::json(&added);
    } else if dry_run {
        for path in &added.files {
            ui::out(path);
        }
        changes::say_dry_run(added.files.len(), 0);
    } else {
        for path in added.files.iter().take(MOST_LISTED) {
            ui::say(format_args!("{GREEN}wrote{GREEN:#}    {path}"));
        }
        match added.files.len().saturating_sub(MOST_LISTED) {
            0 => ui::say(next),
            unlisted => ui::say(format_args!("…and {unlisted} more. {next}")),
        }
    }
    Ok(Exit::DONE)
}
