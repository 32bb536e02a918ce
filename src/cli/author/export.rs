//! `export`.

use std::path::PathBuf;

use anyhow::{Result, bail};
use serde_json::json;

use crate::author::catalog_around;
use crate::author::export::{self, Difference, Folder, Request};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::{text, ui};
use crate::cli::args::Common;
use crate::cli::{Exit, changes};
use crate::project::Project;
use crate::reconcile::plan::Action;

#[derive(clap::Args)]
pub struct Export {
    /// With those of this catalog that they depend on [default: all]
    #[arg(value_name = "PACKAGE")]
    packages: Vec<String>,
    /// The folder of the marketplace
    #[arg(long, value_name = "DIR")]
    into: PathBuf,
    /// Give a variable this value instead of its default; repeatable
    #[arg(long = "var", value_name = "NAME=VALUE")]
    assignments: Vec<String>,
    /// Write nothing, and fail if the folder is out of date
    #[arg(long, conflicts_with_all = ["dry_run", "force"])]
    check: bool,
    /// Show what would change, and change nothing
    #[arg(long)]
    dry_run: bool,
    /// Also replace files that were edited, or that no export wrote, after a backup
    #[arg(long)]
    force: bool,
}

pub fn export(common: &Common, args: &Export) -> Result<Exit> {
    let folder = Folder::open(&args.into)?;
    let request = Request {
        packages: &args.packages,
        assignments: &args.assignments,
        name: folder.marketplace_name(),
    };
    let mut export = export::build(&catalog(common)?, request)?;
    let differences = folder.compare(&export, args.force)?;
    let mut warnings = folder.unchanged_versions(&export, &differences);
    warnings.splice(0..0, export.warnings.drain(..));

    let conflicts = differences
        .iter()
        .filter(|it| it.action == Action::Keep)
        .count();
    let is_writing = conflicts == 0 && !args.check && !args.dry_run;
    let backups = if is_writing {
        folder.write(&export, &differences)?
    } else {
        None
    };

    changes::warn(&warnings);
    let into = args.into.display();
    if common.json {
        ui::json(&json!({
            "marketplace": export.name,
            "plugins": export.plugins,
            "changes": differences,
            "conflicts": conflicts,
            "backups": backups.map(|folder| folder.display().to_string()),
            "warnings": warnings,
        }));
    } else if differences.is_empty() {
        ui::say(changes::UP_TO_DATE);
    } else if is_writing {
        let plugins = text::count(export.plugins.len(), "plugin");
        let files = text::count(differences.len(), "file");
        ui::say(format_args!(
            "Exported {plugins} to {into}, as the marketplace `{}`. {files} changed.",
            export.name
        ));
        changes::say_backups(backups.as_deref());
    } else {
        list(&differences, conflicts);
    }
    Ok(Exit::unless(
        conflicts > 0 || (args.check && !differences.is_empty()),
    ))
}

fn catalog(common: &Common) -> Result<Project> {
    let project = common.project()?;
    let start = match &common.project {
        Some(_) => project.root.clone(),
        None => std::env::current_dir()?,
    };
    let Some(catalog) = catalog_around(&start, &project)? else {
        let message = format!("{} is no catalog", start.display());
        let help = "run this in one; `orchex import` makes one of a project's hand-made harness";
        bail!(Diagnostic::new(Code::Missing, message).help(help));
    };
    Ok(catalog)
}

fn list(differences: &[Difference], conflicts: usize) {
    for Difference { path, state, .. } in differences {
        ui::out(format_args!("{:9}{path}", state.as_ref()));
    }
    ui::say(if conflicts > 0 {
        "Nothing was written: a file in conflict is not as an export left it. \
         Move it away, or replace it with `--force`."
    } else {
        "Nothing was written. `orchex export`, without this flag, brings the folder up to date."
    });
}
