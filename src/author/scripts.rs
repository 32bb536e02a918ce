//! Finds and starts what packages offer to run: their scripts, and commands that need their folder.

use std::env;
use std::ffi::OsString;
use std::io;
use std::path::{self, PathBuf};
use std::process::{Command, ExitStatus};

use anyhow::{Context, Result, bail};
use serde::Serialize;

use crate::base::diagnostic::{At, Code, Diagnostic, Location};
use crate::base::process;
use crate::catalog::package::Package;
use crate::catalog::plugin::{DATA_MARK, ROOT_MARK};
use crate::hooks::data_variable;
use crate::model::ids::PackageId;
use crate::ops::workspace::Workspace;
use crate::project::Project;

#[derive(Serialize)]
pub struct OfferedScript {
    pub package: String,
    pub name: String,
    path: String,
    pub description: String,
}

/// The scripts of one package or of all, installed or not.
pub fn offered(project: &Project, package: Option<&PackageId>) -> Result<Vec<OfferedScript>> {
    let catalog = Workspace::open(project)?.catalog()?;
    let packages = match package {
        Some(id) => catalog.find(id, None)?,
        None => catalog.offer().packages,
    };

    let mut offered = Vec::new();
    for package in &packages {
        for script in package.manifest.scripts.iter() {
            offered.push(OfferedScript {
                package: package.name.clone(),
                name: short_name(&script.path).into(),
                path: script.path.clone(),
                description: script.description.clone(),
            });
        }
    }
    Ok(offered)
}

/// Runs a script in the project's root, and waits for it.
pub fn run(
    project: &Project,
    package: &PackageId,
    name: &str,
    arguments: &[OsString],
) -> Result<ExitStatus> {
    let packages = Workspace::open(project)?.catalog()?.find(package, None)?;
    let (package, given) = find(&packages, name)?;
    let tree = &package.source.tree;
    let Some(root) = tree.root() else {
        bail!(Diagnostic::new(
            Code::Missing,
            "the built-in catalog has no scripts"
        ));
    };

    let mut path = root.join(&*package.path(given)?);
    if !path.exists() {
        path = root.join(&*package.path_in("scripts", given)?);
    }
    process::script(&tree.confined(path)?)
        .at(|| location(package, given))?
        .args(arguments)
        .current_dir(&project.root)
        .env("CLAUDE_PROJECT_DIR", &project.root)
        .env("AI_ORCHESTRA_DIR", root)
        .env("CLAUDE_PLUGIN_ROOT", root.join(&package.folder))
        .envs(data_variable(package.data_folder().as_deref()))
        .env("PYTHONDONTWRITEBYTECODE", "1")
        .status()
        .with_context(|| format!("cannot start {given}"))
}

/// The package that has the script `name`, and the script's path as the manifest gives it.
fn find<'a>(packages: &'a [Package], name: &str) -> Result<(&'a Package, &'a str)> {
    let mut known = Vec::new();
    for package in packages {
        for script in package.manifest.scripts.iter() {
            let path = script.path.as_str();
            if [path, file_name(path), short_name(path)].contains(&name) {
                return Ok((package, path));
            }
            known.push(short_name(path));
        }
    }
    bail!(Diagnostic::unknown("script", name, known))
}

fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

fn short_name(path: &str) -> &str {
    let file = file_name(path);
    file.rsplit_once('.').map_or(file, |(stem, _)| stem)
}

/// Where the manifest lists the script with this path.
pub(super) fn location(package: &Package, given: &str) -> Location {
    let scripts = &package.manifest.scripts;
    let index = scripts.iter().position(|script| script.path == given);
    package.location(&["scripts", &index.unwrap_or(0).to_string(), "path"])
}

/// The folders of an installed package. A committed file cannot hold them: they are this user's.
pub struct Folders {
    root: PathBuf,
    data: Option<PathBuf>,
}

impl Folders {
    /// The folder of its files.
    pub fn display(&self) -> path::Display<'_> {
        self.root.display()
    }
}

pub fn package_folder(project: &Project, name: &str) -> Result<Folders> {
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
pub fn run_with_folder(
    folders: &Folders,
    program: &str,
    arguments: &[String],
) -> Result<ExitStatus> {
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
