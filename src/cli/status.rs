//! `list` and `status`: what is on offer, and what this project has.

use anyhow::Result;
use serde_json::{Value, json};

use super::args::Common;
use super::converge::Outcome;
use super::{Exit, changes};
use crate::base::{text, ui};
use crate::catalog::package::Package;
use crate::workspace::{Rendered, Workspace};

fn describe(package: &Package) -> Value {
    json!({
        "name": package.name,
        "version": package.manifest.version(),
        "source": package.source.name,
        "description": package.manifest.description,
        "depends": package.manifest.depends,
    })
}

pub fn list(common: &Common) -> Result<Exit> {
    let workspace = Workspace::open(&common.project()?)?;
    let catalog = workspace.catalog()?;
    let installed: Vec<String> =
        catalog.closure(&workspace.intent.installed_packages).iter().flatten().map(Package::id).collect();
    let (mut rows, mut objects) = (Vec::new(), Vec::new());
    for package in catalog.offered()? {
        let is_installed = installed.contains(&package.id());
        let mut object = describe(&package);
        object["installed"] = is_installed.into();
        objects.push(object);
        let mark = if is_installed { "installed" } else { "" };
        let about = text::clip(&package.manifest.description, 100);
        rows.push(vec![
            package.name.clone(),
            package.manifest.version(),
            package.source.name.clone(),
            mark.into(),
            about,
        ]);
    }
    workspace.reader.take_warnings().iter().for_each(ui::warn);
    if common.json {
        ui::json(&json!({ "packages": objects }));
    } else {
        ui::table(&["PACKAGE", "VERSION", "SOURCE", "STATE", "DESCRIPTION"], &rows);
    }
    Ok(Exit::DONE)
}

pub fn status(common: &Common) -> Result<Exit> {
    let workspace = Workspace::open(&common.project()?)?;
    workspace.require_setup()?;
    let Rendered { packages, desired, .. } = workspace.render()?;
    let outcome = Outcome {
        plan: workspace.plan(&desired)?,
        desired,
        warnings: workspace.reader.take_warnings(),
        ..Outcome::default()
    };
    outcome.warnings.iter().for_each(ui::warn);

    let (mut rows, mut objects) = (Vec::new(), Vec::new());
    for package in &packages {
        let files = outcome.plan.lock.files.values().filter(|record| record.package == package.name).count();
        let enabled = !workspace.intent.is_disabled(&package.name);
        let mut object = describe(package);
        (object["enabled"], object["files"]) = (enabled.into(), files.into());
        objects.push(object);
        let state = if enabled { "enabled" } else { "disabled" };
        rows.push(vec![
            package.name.clone(),
            package.manifest.version(),
            package.source.name.clone(),
            state.into(),
            files.to_string(),
        ]);
    }
    let pending = outcome.plan.changes.len();
    if common.json {
        let mut report = changes::to_json(&outcome);
        report["project"] = workspace.project.root.to_string_lossy().into();
        (report["up_to_date"], report["packages"]) = ((pending == 0).into(), objects.into());
        ui::json(&report);
        return Ok(Exit::DONE);
    }
    ui::table(&["PACKAGE", "VERSION", "SOURCE", "STATE", "FILES"], &rows);
    ui::out(match (pending, outcome.plan.conflicts().count()) {
        (0, _) => "\nUp to date.".into(),
        (_, 0) => format!("\n{} out of date; run `orchex sync`.", text::count(pending, "item")),
        (_, conflicts) => {
            format!("\n{} out of date, {conflicts} changed by hand; see `orchex check`.", text::count(pending, "item"))
        }
    });
    Ok(Exit::DONE)
}
