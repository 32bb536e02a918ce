//! `scripts` and `run`: the scripts that packages offer, installed or not.

use std::ffi::OsString;

use anyhow::{Context, Result};
use serde_json::json;

use super::Exit;
use super::args::Common;
use crate::base::diagnostic::Diagnostic;
use crate::base::{process, text, ui};
use crate::ops::workspace::Workspace;
use crate::project::Project;

fn short_name(path: &str) -> &str {
    let file = path.rsplit('/').next().unwrap_or(path);
    file.rsplit_once('.').map_or(file, |(stem, _)| stem)
}

pub fn list(common: &Common, package: Option<&str>) -> Result<Exit> {
    let catalog = Workspace::open(&common.project()?)?.catalog()?;
    let packages = package.map_or_else(
        || catalog.offered(),
        |name| catalog.find(&name.into(), None),
    )?;
    let scripts = || {
        packages.iter().flat_map(|package| {
            package
                .manifest
                .scripts
                .iter()
                .map(move |script| (&package.name, script))
        })
    };
    if common.json {
        let objects = scripts().map(|(package, script)| json!({ "package": package, "name": short_name(&script.path), "path": script.path, "description": script.description }));
        ui::json(&json!({ "scripts": objects.collect::<Vec<_>>() }));
    } else if scripts().next().is_none() {
        ui::say("No package offers a script.");
    } else {
        let rows = scripts().map(|(package, script)| {
            vec![
                package.clone(),
                short_name(&script.path).into(),
                script.description.clone(),
            ]
        });
        ui::table(
            &["PACKAGE", "SCRIPT", "DESCRIPTION"],
            &rows.collect::<Vec<_>>(),
        );
    }
    Ok(Exit::DONE)
}

pub fn run(common: &Common, package: &str, name: &str, arguments: &[OsString]) -> Result<Exit> {
    let project = common.project()?;
    let packages = Workspace::open(&project)?
        .catalog()?
        .find(&package.into(), None)?;
    let scripts = || {
        packages.iter().flat_map(|package| {
            package
                .manifest
                .scripts
                .iter()
                .map(move |script| (package, &*script.path))
        })
    };
    let found = scripts().find(|(_, path)| {
        *path == name || short_name(path) == name || path.rsplit('/').next() == Some(name)
    });
    let (package, given) = found.ok_or_else(|| {
        Diagnostic::unknown("script", name, scripts().map(|(_, path)| short_name(path)))
    })?;

    let tree = &package.source.tree;
    let root = tree.root().context("the built-in catalog has no scripts")?;
    let stated = root.join(&*package.path(given)?);
    let path = if stated.exists() {
        stated
    } else {
        root.join(&*package.path_in("scripts", given)?)
    };
    let mut command =
        process::script(&tree.confined(path)?).with_context(|| package.locate(given))?;
    command
        .args(arguments)
        .current_dir(&project.root)
        .env("CLAUDE_PROJECT_DIR", &project.root)
        .env("AI_ORCHESTRA_DIR", root)
        .env("CLAUDE_PLUGIN_ROOT", root.join(&package.folder));
    let status = command
        .env("PYTHONDONTWRITEBYTECODE", "1")
        .status()
        .with_context(|| format!("cannot start {given}"))?;
    Ok(Exit::of_child(status.code()))
}

/// Prints a plugin's folder, or runs a command that needs it: a committed file cannot hold the path into a cache.
pub fn root(common: &Common, package: &str, words: &[String]) -> Result<Exit> {
    let has_it = |workspace: &Workspace| {
        workspace
            .recorded
            .lock
            .as_ref()
            .is_some_and(|lock| lock.packages.contains_key(package))
    };
    let own = Workspace::open(&common.project()?)?;
    // A skill of the user tier calls this from within any project.
    let users = || {
        Workspace::open(&Project::user_tier().ok()?)
            .ok()
            .filter(has_it)
    };
    let workspace = if has_it(&own) {
        own
    } else {
        users().unwrap_or(own)
    };
    let packages = workspace
        .catalog()?
        .with_dependencies(&workspace.intent.installed_packages)?;
    let found = packages.iter().find(|installed| installed.name == package);
    let found = found.ok_or_else(|| {
        Diagnostic::unknown(
            "installed package",
            package,
            packages.iter().map(|package| &package.name),
        )
    })?;
    let root: std::path::PathBuf = found
        .source
        .tree
        .root()
        .context("a built-in package has no folder")?
        .join(&found.folder)
        .components()
        .collect();
    let fill =
        |text: &str| text.replace(crate::catalog::plugin::ROOT_MARK, &root.to_string_lossy());
    let Some((program, arguments)) = words.split_first() else {
        ui::out(root.display());
        return Ok(Exit::DONE);
    };
    let mut command = std::process::Command::new(fill(program));
    command
        .envs(std::env::vars_os().filter_map(|(name, value)| Some((name, fill(value.to_str()?)))));
    command
        .args(arguments.iter().map(|word| fill(word)))
        .env("CLAUDE_PLUGIN_ROOT", &root)
        .env("PYTHONDONTWRITEBYTECODE", "1");
    // Replacing this process lets the client's signals reach the server.
    #[cfg(unix)]
    let status: std::io::Result<std::process::ExitStatus> =
        Err(std::os::unix::process::CommandExt::exec(&mut command));
    #[cfg(not(unix))]
    let status = command.status();
    Ok(Exit::of_child(
        status
            .with_context(|| format!("cannot start {}", fill(program)))?
            .code(),
    ))
}
