//! `snapshot list` and `snapshot restore`.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use serde_json::json;

use super::Exit;
use super::args::Common;
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::{path, text, ui};
use crate::snapshot::{self, Restoration, Snapshot, Store};

/// Of each snapshot, in a list of them all.
const FILES_SHOWN: usize = 8;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Show when files were saved, before which command, and which
    #[command(after_help = "Example: orchex snapshot list")]
    List {
        /// Only this one, with all of its files
        id: Option<u64>,
    },
    /// Put saved files back, after saving what they replace
    #[command(after_help = "Example: orchex snapshot restore --path src/old")]
    Restore {
        /// As `snapshot list` shows it [default: the latest, or the latest with that path]
        id: Option<u64>,
        /// Only this file or folder; repeatable
        #[arg(long, value_name = "PATH")]
        path: Vec<PathBuf>,
        /// Show what would be restored, and change nothing
        #[arg(long)]
        dry_run: bool,
    },
}

pub fn run(common: &Common, command: Command) -> Result<Exit> {
    let root = common.project()?.root;
    let store = Store::of(&root)?;
    match command {
        Command::List { id } => {
            let mut all = store.all();
            all.retain(|snapshot| id.is_none_or(|id| snapshot.id == id));
            if let Some(id) = id.filter(|_| all.is_empty()) {
                let missing =
                    Diagnostic::new(Code::Missing, format!("this project has no snapshot {id}"));
                bail!(missing.help("`orchex snapshot list` shows what there is"));
            }
            if common.json {
                ui::json(&json!({ "snapshots": all }));
            } else {
                list(
                    &all,
                    if id.is_some() {
                        usize::MAX
                    } else {
                        FILES_SHOWN
                    },
                );
            }
        }
        Command::Restore { id, path, dry_run } => {
            let paths: Vec<PathBuf> = path.iter().flat_map(|it| spellings(it, &root)).collect();
            let done = snapshot::restore(&store, id, &paths, dry_run)?;
            if common.json {
                ui::json(&done);
            } else {
                report(&done, dry_run);
            }
        }
    }
    Ok(Exit::DONE)
}

/// A path may start at the project's root, as the list shows it, or at the current folder.
fn spellings(given: &Path, root: &Path) -> Vec<PathBuf> {
    let from_here = std::path::absolute(given)
        .map(|it| path::resolve(&it))
        .unwrap_or_default();
    let mut paths = Vec::from_iter(from_here.strip_prefix(root).map(PathBuf::from));
    paths.extend(Some(path::normalize(given)).filter(|it| !it.as_os_str().is_empty()));
    paths
}

/// Names and commands are the agent's text, and must not steer the terminal.
fn plain(text: &str) -> String {
    text.replace(char::is_control, " ")
}

fn list(all: &[Snapshot], shown: usize) {
    if all.is_empty() {
        ui::say("No snapshot. One is taken when a command would destroy what git does not have.");
    }
    for Snapshot {
        id,
        time,
        command,
        files,
        ..
    } in all
    {
        ui::out(format_args!(
            "{id}  {time}  {}",
            text::clip(&plain(command), 120)
        ));
        for file in files.iter().take(shown) {
            ui::out(format_args!("     {}", plain(&file.path)));
        }
        if files.len() > shown {
            ui::out(format_args!(
                "     and {} more: `orchex snapshot list {id}`",
                files.len() - shown
            ));
        }
    }
}

fn report(done: &Restoration, dry_run: bool) {
    let verbs = if dry_run {
        ["missing", "differs"]
    } else {
        ["restored", "replaced"]
    };
    for (verb, files) in verbs.iter().zip([&done.created, &done.replaced]) {
        for file in files {
            ui::out(format_args!("{verb:9}{}", plain(file)));
        }
    }
    let (id, count) = (done.id, done.created.len() + done.replaced.len());
    let files = text::count(count, "file");
    ui::say(match count {
        0 => format!("The files are as snapshot {id} has them."),
        _ if dry_run => format!("Dry run: {files} would be restored from snapshot {id}."),
        _ => format!("Restored {files} from snapshot {id}."),
    });
    if let Some(saved) = done.saved_as {
        ui::say(format_args!(
            "What was replaced is saved as snapshot {saved}."
        ));
    }
}
