//! `snapshot list` and `snapshot restore`.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use serde_json::json;

use super::Exit;
use super::args::Common;
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::table::printable;
use crate::base::{path, text, ui};
use crate::snapshot::{self, Restoration, Snapshot, Store};

/// Of each snapshot, in a list of them all.
const FILES_SHOWN: usize = 8;
const SEE_THE_LIST: &str = "`orchex snapshot list` shows what there is";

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
    match command {
        Command::List { id } => list(common, id),
        Command::Restore { id, path, dry_run } => restore(common, id, &path, dry_run),
    }
}

fn list(common: &Common, id: Option<u64>) -> Result<Exit> {
    let mut all = Store::of(&common.project()?.root)?.all();
    let mut shown = FILES_SHOWN;
    if let Some(id) = id {
        shown = usize::MAX;
        all.retain(|snapshot| snapshot.id == id);
        if all.is_empty() {
            let message = format!("this project has no snapshot {id}");
            bail!(Diagnostic::new(Code::Missing, message).help(SEE_THE_LIST));
        }
    }

    if common.json {
        ui::json(&json!({ "snapshots": all }));
    } else if all.is_empty() {
        ui::say("No snapshot. One is taken when a command would destroy what git does not have.");
    } else {
        for snapshot in &all {
            print(snapshot, shown);
        }
    }
    Ok(Exit::DONE)
}

fn restore(common: &Common, id: Option<u64>, given: &[PathBuf], dry_run: bool) -> Result<Exit> {
    let root = common.project()?.root;
    let store = Store::of(&root)?;
    let paths: Vec<PathBuf> = given.iter().flat_map(|it| spellings(it, &root)).collect();
    // A restore takes a snapshot of its own, for which an old one may have to go.
    let before = store.all();
    let done = snapshot::restore(&store, id, &paths, dry_run)?;
    if let Some(used) = before.iter().find(|it| it.id == done.id) {
        for path in given {
            warn_if_absent(used, path, &root);
        }
    }

    if common.json {
        ui::json(&done);
    } else {
        report(&done, dry_run);
    }
    Ok(Exit::DONE)
}

/// A snapshot is chosen if it has any one of the paths.
fn warn_if_absent(snapshot: &Snapshot, given: &Path, root: &Path) {
    let has = |path: &PathBuf| {
        let mut files = snapshot.files.iter();
        files.any(|file| Path::new(&file.path).starts_with(path))
    };
    if !spellings(given, root).iter().any(has) {
        let (id, given) = (snapshot.id, given.display());
        let message = format!("snapshot {id} has no {given}, so that is not restored");
        ui::warn(Diagnostic::new(Code::Missing, message).help(SEE_THE_LIST));
    }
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
fn print(snapshot: &Snapshot, shown: usize) {
    let Snapshot {
        id, time, files, ..
    } = snapshot;
    let command = text::clip(&printable(&snapshot.command), 120);
    ui::out(format_args!("{id}  {time}  {command}"));
    for file in files.iter().take(shown) {
        ui::out(format_args!("     {}", printable(&file.path)));
    }
    if files.len() > shown {
        let more = files.len() - shown;
        ui::out(format_args!(
            "     and {more} more: `orchex snapshot list {id}`"
        ));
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
            ui::out(format_args!("{verb:9}{}", printable(file)));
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
