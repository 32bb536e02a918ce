//! `scripts` and `run`: finds and starts the scripts that packages offer.

use std::ffi::OsString;
use std::process::ExitStatus;

use anyhow::{Context, Result, bail};
use serde::Serialize;

use crate::base::diagnostic::{At, Code, Diagnostic, Location};
use crate::base::process;
use crate::catalog::package::Package;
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
