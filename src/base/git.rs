//! The work tree around a folder: where git keeps its files, and what git says about it.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use super::process;

const QUICK_LIMIT: Duration = Duration::from_secs(3);
const USUAL_LIMIT: Duration = Duration::from_secs(10);
/// A git hook that runs orchex passes these on. They are wrong for any other folder or repository.
const INHERITED: [&str; 7] = [
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_COMMON_DIR",
    "GIT_NAMESPACE",
];

/// The top of the work tree that `path` lies in.
pub fn top_of(path: &Path) -> Option<&Path> {
    path.ancestors().find(|folder| folder.join(".git").exists())
}

/// The folder with the `HEAD` and the index of the work tree at `top`.
pub fn folder_of(top: &Path) -> PathBuf {
    linked_folder_of(top).unwrap_or_else(|| top.join(".git"))
}

/// The same, only for a linked worktree or a submodule, whose `.git` is a file that names it.
pub fn linked_folder_of(top: &Path) -> Option<PathBuf> {
    let file = top.join(".git");
    if !file.is_file() {
        return None;
    }
    let link = fs::read_to_string(file).ok()?;
    Some(top.join(link.strip_prefix("gitdir:")?.trim()))
}

/// A git that goes by its folder and its arguments, and not by the repository of our caller.
pub fn command() -> Command {
    let mut git = Command::new("git");
    for name in INHERITED {
        git.env_remove(name);
    }
    git
}

/// See `ask_within`. It starts no program that the repository names as its file monitor.
pub fn ask(folder: &Path, question: &[&str], input: &str) -> Option<String> {
    let mut arguments = vec!["-c", "core.fsmonitor=false"];
    arguments.extend_from_slice(question);
    ask_within(folder, &arguments, input, USUAL_LIMIT)
}

/// For a caller that a client waits for. A large work tree needs its file monitor to be that quick.
pub fn ask_quickly(folder: &Path, question: &[&str]) -> Option<String> {
    ask_within(folder, question, "", QUICK_LIMIT)
}

/// The whole answer to a question about the work tree that `folder` lies in. `None` without git,
/// outside a repository, or on any failure.
pub fn ask_within(
    folder: &Path,
    question: &[&str],
    input: &str,
    limit: Duration,
) -> Option<String> {
    let mut git = command();
    git.current_dir(folder)
        .args(["--no-optional-locks", "-c", "core.quotePath=false"])
        .args(question);
    // A question leaves nothing running, so it does without the group that `process::run` starts.
    let finished = process::stream(&mut git, input.as_bytes(), limit, None).ok()?;
    if finished.succeeded() && finished.is_whole {
        Some(finished.stdout)
    } else {
        None
    }
}
