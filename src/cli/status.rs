//! `status`: what this project has, and whether it is up to date.

use std::borrow::Cow;
use std::collections::BTreeMap;

use anyhow::Result;
use serde::Serialize;

use super::args::Common;
use super::changes::{self, PlanJson};
use super::list::About;
use super::{Exit, targets};
use crate::base::{text, ui};
use crate::catalog::package::Package;
use crate::clients::{ClientId, Delivery};
use crate::ops::delivery;
use crate::ops::hook_state::{self, HookState, HookStatus};
use crate::ops::transaction::Outcome;
use crate::ops::workspace::{Rendered, Workspace};
use crate::project::intent::Intent;
use crate::project::lock::Pin;
use crate::reconcile::plan::Plan;

#[derive(Serialize)]
struct StatusJson<'a> {
    #[serde(flatten)]
    plan: PlanJson,
    project: Cow<'a, str>,
    up_to_date: bool,
    packages: &'a [Installed<'a>],
    hooks: &'a [HookStatus],
    targets: Vec<ClientId>,
    pins: &'a BTreeMap<String, Pin>,
    not_carried: &'a [(String, String)],
    delivery: &'a [Delivery],
}

#[derive(Serialize)]
struct Installed<'a> {
    #[serde(flatten)]
    about: About<'a>,
    enabled: bool,
    files: usize,
}

impl<'a> Installed<'a> {
    fn new(package: &'a Package, intent: &Intent, plan: &Plan) -> Self {
        let records = plan.lock.files.values();
        let own = records.filter(|record| record.package.as_ref() == Some(&package.name));
        Self {
            about: About::package(package),
            enabled: !intent.is_disabled(&package.name),
            files: own.count(),
        }
    }

    fn row(&self) -> Vec<String> {
        let state = if self.enabled { "enabled" } else { "disabled" };
        self.about.row(state, &self.files.to_string())
    }
}

pub fn run(common: &Common) -> Result<Exit> {
    let workspace = Workspace::open(&common.project()?)?;
    workspace.require_setup()?;
    let Rendered {
        resolved, desired, ..
    } = workspace.render()?;
    let outcome = Outcome {
        plan: workspace.plan(&desired)?,
        desired,
        warnings: workspace.reader.take_warnings(),
        ..Outcome::default()
    };
    let Outcome { desired, plan, .. } = &outcome;
    changes::warn(&outcome.warnings);
    changes::warn(&delivery::missing_launchers(desired.outputs.values()));

    let intent = &workspace.intent;
    let hooks = hook_state::of(&resolved, &outcome)?;
    let packages: Vec<Installed> = resolved
        .packages
        .iter()
        .map(|package| Installed::new(package, intent, plan))
        .collect();
    if common.json {
        ui::json(&StatusJson {
            plan: PlanJson::of(&outcome),
            project: workspace.project.root.to_string_lossy(),
            up_to_date: plan.changes.is_empty(),
            packages: &packages,
            hooks: &hooks,
            targets: intent.clients(),
            pins: &desired.pins,
            not_carried: &desired.uncarried,
            delivery: &desired.deliveries,
        });
    } else {
        print(&packages, &hooks, &outcome);
    }
    Ok(Exit::DONE)
}

fn print(packages: &[Installed], hooks: &[HookStatus], outcome: &Outcome) {
    let rows: Vec<_> = packages.iter().map(Installed::row).collect();
    ui::table(&["PACKAGE", "VERSION", "SOURCE", "STATE", "FILES"], &rows);
    for (name, pin) in &outcome.desired.pins {
        let pin = pin.describe();
        ui::out(format_args!("Source {name} is pinned to {pin}."));
    }
    for (plugin, part) in &outcome.desired.uncarried {
        ui::out(format_args!("Plugin {plugin}, not carried: {part}."));
    }
    print_hooks(hooks);
    targets::print(&outcome.desired);
    ui::out(format_args!("\n{}", last_line(&outcome.plan)));
}

fn last_line(plan: &Plan) -> String {
    let stale = plan.carried_out().count();
    let conflicts = plan.conflicts().count();
    let items = |count| text::count(count, "item");
    match (conflicts, stale) {
        (0, 0) => changes::UP_TO_DATE.into(),
        (0, _) => format!("{} out of date; run `orchex sync`.", items(stale)),
        (_, 0) => format!("{} changed by hand; see `orchex check`.", items(conflicts)),
        _ => format!(
            "{} changed by hand, {stale} out of date; see `orchex check`.",
            items(conflicts)
        ),
    }
}

/// One hook, with all the events for which it is in the same state.
struct HookRow<'a> {
    id: String,
    state: HookState,
    events: Vec<&'a str>,
}

fn print_hooks(hooks: &[HookStatus]) {
    let mut rows: Vec<HookRow> = Vec::new();
    for hook in hooks {
        let id = format!("{}/{}", hook.package, hook.name);
        let event = hook.event.as_str();
        let same = rows
            .iter_mut()
            .find(|row| row.id == id && row.state == hook.state);
        match same {
            Some(row) if row.events.contains(&event) => {}
            Some(row) => row.events.push(event),
            None => rows.push(HookRow {
                id,
                state: hook.state,
                events: vec![event],
            }),
        }
    }
    if rows.is_empty() {
        return;
    }

    let cells = rows.into_iter().map(|row| {
        let state: &str = row.state.into();
        vec![row.id, state.into(), row.events.join(", ")]
    });
    ui::out("");
    ui::table(&["HOOK", "STATE", "EVENTS"], &cells.collect::<Vec<_>>());
}
