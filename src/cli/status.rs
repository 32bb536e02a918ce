//! `list` and `status`: what is on offer, and what this project has.

use anyhow::Result;
use serde_json::{Value, json};

use super::args::Common;
use super::converge::Outcome;
use super::{Exit, changes, targets};
use crate::base::{json, text, ui};
use crate::catalog::package::Package;
use crate::hooks::handler::{Action, Handler};
use crate::model::slot::Slot;
use crate::ops::workspace::{Rendered, Workspace};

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
    let installed: Vec<crate::model::ids::PackageId> = catalog
        .with_dependencies(&workspace.intent.installed_packages)
        .iter()
        .flatten()
        .map(Package::id)
        .collect();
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
        ui::table(
            &["PACKAGE", "VERSION", "SOURCE", "STATE", "DESCRIPTION"],
            &rows,
        );
    }
    Ok(Exit::DONE)
}

pub fn status(common: &Common) -> Result<Exit> {
    let workspace = Workspace::open(&common.project()?)?;
    workspace.require_setup()?;
    let Rendered {
        resolved, desired, ..
    } = workspace.render()?;
    let packages = resolved.packages;
    let outcome = Outcome {
        plan: workspace.plan(&desired)?,
        desired,
        warnings: workspace.reader.take_warnings(),
        ..Outcome::default()
    };
    outcome
        .warnings
        .iter()
        .chain(&crate::ops::delivery::missing_launchers(
            outcome.desired.outputs.values(),
        ))
        .for_each(ui::warn);

    let (mut rows, mut objects) = (Vec::new(), Vec::new());
    for package in &packages {
        let files = outcome
            .plan
            .lock
            .files
            .values()
            .filter(|record| record.package.as_ref() == Some(&package.name))
            .count();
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
    let hooks = hooks(&workspace, &packages, &outcome)?;
    let pending = outcome.plan.changes.len();
    if common.json {
        let mut report = changes::to_json(&outcome);
        report["project"] = workspace.project.root.to_string_lossy().into();
        (report["up_to_date"], report["packages"]) = ((pending == 0).into(), objects.into());
        (report["hooks"], report["targets"]) = (hooks.into(), json!(workspace.intent.clients()));
        (report["pins"], report["not_carried"]) = (
            json!(outcome.desired.pins),
            json!(outcome.desired.uncarried),
        );
        report["delivery"] = json!(outcome.desired.account);
        ui::json(&report);
        return Ok(Exit::DONE);
    }
    ui::table(&["PACKAGE", "VERSION", "SOURCE", "STATE", "FILES"], &rows);
    for (name, pin) in &outcome.desired.pins {
        ui::out(format_args!(
            "Source {name} is pinned to {}.",
            pin.describe()
        ));
    }
    for (plugin, part) in &outcome.desired.uncarried {
        ui::out(format_args!("Plugin {plugin}, not carried: {part}."));
    }
    print_hooks(&hooks);
    targets::print(&outcome.desired);
    ui::out(match (pending, outcome.plan.conflicts().count()) {
        (0, _) => "\nUp to date.".into(),
        (_, 0) => format!(
            "\n{} out of date; run `orchex sync`.",
            text::count(pending, "item")
        ),
        (_, conflicts) => {
            let stale = if pending > conflicts {
                format!(", {} out of date", pending - conflicts)
            } else {
                String::new()
            };
            format!(
                "\n{} changed by hand{stale}; see `orchex check`.",
                text::count(conflicts, "item")
            )
        }
    });
    Ok(Exit::DONE)
}

/// Each hook, with `live` or the reason why it would not fire.
fn hooks(workspace: &Workspace, packages: &[Package], outcome: &Outcome) -> Result<Vec<Value>> {
    let is_on_path = which::which("orchex").is_ok();
    let mut hooks = Vec::new();
    for package in packages {
        for handler in Handler::of([package], None) {
            let handler = handler?;
            let events = workspace
                .intent
                .clients()
                .into_iter()
                .filter_map(|client| client.event(&handler.event));
            let calls: Vec<String> = events
                .map(|event| format!("[orchex hook {event}]"))
                .collect();
            let is_call = |slot: &Slot| calls.iter().any(|call| slot.to_string().ends_with(call));
            let state = match &handler.action {
                _ if workspace.intent.is_disabled(&package.name) => "disabled",
                Action::Script(path) if !path.is_file() => "off: the script is missing",
                _ if outcome
                    .plan
                    .changes
                    .iter()
                    .any(|change| is_call(&change.slot)) =>
                {
                    "off until `orchex check` passes"
                }
                _ if !outcome.desired.outputs.keys().any(is_call) => {
                    "off: no target calls it, see `exclude` and `targets`"
                }
                _ if !is_on_path => "off: orchex is not on PATH",
                _ => "live",
            };
            hooks.push(json!({ "event": handler.event, "package": package.name, "name": handler.name(), "matcher": handler.matcher, "live": state == "live", "state": state }));
        }
    }
    Ok(hooks)
}

fn print_hooks(hooks: &[Value]) {
    let mut rows: Vec<Vec<String>> = Vec::new();
    for hook in hooks {
        let field = |key: &str| json::plain(&hook[key]);
        let (id, state) = (
            format!("{}/{}", field("package"), field("name")),
            field("state"),
        );
        match rows.iter_mut().find(|row| row[0] == id && row[1] == state) {
            Some(row) if row[2].split(", ").any(|event| event == field("event")) => {}
            Some(row) => row[2] = format!("{}, {}", row[2], field("event")),
            None => rows.push(vec![id, state, field("event")]),
        }
    }
    if !rows.is_empty() {
        ui::out("");
        ui::table(&["HOOK", "STATE", "EVENTS"], &rows);
    }
}
