//! `scripts` and `run`: the scripts that packages offer, installed or not.

use std::ffi::OsString;

use anyhow::{Context, Result};
use serde_json::json;

use super::Exit;
use super::args::Common;
use crate::base::{process, text, ui};
use crate::workspace::Workspace;

fn short_name(path: &str) -> &str {
    let file = path.rsplit('/').next().unwrap_or(path);
    file.rsplit_once('.').map_or(file, |(stem, _)| stem)
}

pub fn list(common: &Common, package: Option<&str>) -> Result<Exit> {
    let catalog = Workspace::open(&common.project()?)?.catalog()?;
    let packages = package.map_or_else(|| catalog.offered(), |name| catalog.find(name, None))?;
    let scripts = || {
        packages.iter().flat_map(|package| package.manifest.scripts.iter().map(move |script| (&package.name, script)))
    };
    if common.json {
        let objects = scripts().map(|(package, script)| json!({ "package": package, "name": short_name(&script.path), "path": script.path, "description": script.description }));
        ui::json(&json!({ "scripts": objects.collect::<Vec<_>>() }));
    } else if scripts().next().is_none() {
        ui::say("No package offers a script.");
    } else {
        let rows = scripts().map(|(package, script)| {
            vec![package.clone(), short_name(&script.path).into(), script.description.clone()]
        });
        ui::table(&["PACKAGE", "SCRIPT", "DESCRIPTION"], &rows.collect::<Vec<_>>());
    }
    Ok(Exit::DONE)
}

pub fn run(common: &Common, package: &str, name: &str, arguments: &[OsString]) -> Result<Exit> {
    let project = common.project()?;
    let packages = Workspace::open(&project)?.catalog()?.find(package, None)?;
    let scripts = || {
        packages.iter().flat_map(|package| package.manifest.scripts.iter().map(move |script| (package, &*script.path)))
    };
    let found =
        scripts().find(|(_, path)| *path == name || short_name(path) == name || path.rsplit('/').next() == Some(name));
    let (package, given) =
        found.ok_or_else(|| text::unknown("script", name, scripts().map(|(_, path)| short_name(path))))?;

    let tree = &package.source.tree;
    let root = tree.root().context("the built-in catalog has no scripts")?;
    let stated = root.join(&*package.path(given)?);
    let path = if stated.exists() { stated } else { root.join(&*package.path_in("scripts", given)?) };
    let mut command = process::script(&tree.confined(path)?).with_context(|| package.locate(given))?;
    command
        .args(arguments)
        .current_dir(&project.root)
        .env("CLAUDE_PROJECT_DIR", &project.root)
        .env("AI_ORCHESTRA_DIR", root)
        .env("CLAUDE_PLUGIN_ROOT", root.join(&package.folder));
    let status =
        command.env("PYTHONDONTWRITEBYTECODE", "1").status().with_context(|| format!("cannot start {given}"))?;
    Ok(Exit::of_child(status.code()))
}
