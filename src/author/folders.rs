//! `root`: finds an installed package's folders, and starts a command that needs them.

use std::env;
use std::io;
use std::path::PathBuf;
use std::process::{Command, ExitStatus};

use anyhow::{Context, Result, bail};

use crate::base::diagnostic::{Code, Diagnostic};
use crate::catalog::plugin::{DATA_MARK, ROOT_MARK};
use crate::hooks::data_variable;
use crate::ops::workspace::Workspace;
use crate::project::Project;

/// The folders of an installed package. A committed file cannot hold them: they are this user's.
pub struct Folders {
    /// That of its files.
    pub root: PathBuf,
    data: Option<PathBuf>,
}

pub fn of_package(project: &Project, name: &str) -> Result<Folders> {
    let workspace = workspace_with(project, name)?;
    let catalog = workspace.catalog()?;
    let packages = catalog.with_dependencies(&workspace.intent.all_listed())?;
    let Some(package) = packages.iter().find(|package| package.name == name) else {
        let known = packages.iter().map(|package| &package.name);
        bail!(Diagnostic::unknown("installed package", name, known));
    };
    let Some(root) = package.source.tree.root() else {
        bail!(Diagnostic::new(
            Code::Missing,
            "a built-in package has no folder"
        ));
    };
    // Collecting the components drops the slash that an empty folder name leaves.
    Ok(Folders {
        root: root.join(&package.folder).components().collect(),
        data: package.data_folder(),
    })
}

/// The project, or the user tier if only that has the package: its skills run in any project.
fn workspace_with(project: &Project, package: &str) -> Result<Workspace> {
    let has_package = |workspace: &Workspace| {
        let lock = workspace.recorded.lock.as_ref();
        lock.is_some_and(|lock| lock.packages.contains_key(package))
    };
    let own = Workspace::open(project)?;
    if !has_package(&own)
        && let Ok(tier) = Project::user_tier()
        && let Ok(users) = Workspace::open(&tier)
        && has_package(&users)
    {
        return Ok(users);
    }
    Ok(own)
}

/// Runs a command, with each folder in the place of its mark in every word and variable.
pub fn run_with(folders: &Folders, program: &str, arguments: &[String]) -> Result<ExitStatus> {
    let fill = |text: &str| {
        let text = text.replace(ROOT_MARK, &folders.root.to_string_lossy());
        match &folders.data {
            Some(data) => text.replace(DATA_MARK, &data.to_string_lossy()),
            None => text,
        }
    };
    let mut command = Command::new(fill(program));
    for (name, value) in env::vars_os() {
        if let Some(value) = value.to_str() {
            command.env(name, fill(value));
        }
    }
    command
        .args(arguments.iter().map(|word| fill(word)))
        .env("CLAUDE_PLUGIN_ROOT", &folders.root)
        .envs(data_variable(folders.data.as_deref()))
        .env("PYTHONDONTWRITEBYTECODE", "1");
    hand_over(&mut command).with_context(|| format!("cannot start {}", fill(program)))
}

/// Replaces this process, so that the client's signals reach the server. It returns only to fail.
#[cfg(unix)]
fn hand_over(command: &mut Command) -> io::Result<ExitStatus> {
    Err(std::os::unix::process::CommandExt::exec(command))
}

#[cfg(not(unix))]
fn hand_over(command: &mut Command) -> io::Result<ExitStatus> {
    command.status()
}
