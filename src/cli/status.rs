//! `status`: what needs attention, and then what this project has.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use serde::Serialize;

use super::args::Common;
use super::changes::{self, PlanJson};
use super::list::About;
use super::{Exit, outbound, targets};
use crate::base::{text, ui};
use crate::catalog::package::Package;
use crate::clients::{ClientId, Delivery, DeliveryKind, DeliveryState};
use crate::ops::delivery;
use crate::ops::hook_state::{self, HookState, HookStatus};
use crate::ops::transaction::Outcome;
use crate::ops::workspace::{Rendered, Workspace};
use crate::project::INTENT;
use crate::project::intent::Intent;
use crate::project::lock::Pin;
use crate::reconcile::plan::Plan;
use crate::render::own;
use crate::render::scopes::Report;
use crate::resolve::Resolved;
use crate::routing::outbound::Outbound;
use crate::source::BUILTIN;

/// How many of a kind the short form names.
const NAMED: usize = 5;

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
    delegation: &'a [Outbound],
    scopes: &'a [Report],
    unshared: &'a [String],
}

#[derive(Serialize)]
struct Installed<'a> {
    #[serde(flatten)]
    about: About<'a>,
    enabled: bool,
    files: usize,
}

impl<'a> Installed<'a> {
    fn all(packages: &'a [Package], intent: &Intent, plan: &Plan) -> Vec<Self> {
        let mut files: BTreeMap<&str, usize> = BTreeMap::new();
        for owner in plan
            .lock
            .files
            .values()
            .filter_map(|it| it.package.as_deref())
        {
            *files.entry(owner).or_default() += 1;
        }
        let all = packages.iter().map(|package| Self {
            about: About::package(package),
            enabled: !intent.is_disabled(&package.name),
            files: files.get(package.name.as_str()).copied().unwrap_or(0),
        });
        all.collect()
    }

    fn row(&self) -> Vec<String> {
        let state = if self.enabled { "enabled" } else { "disabled" };
        self.about.row(state, &self.files.to_string())
    }
}

pub fn run(common: &Common, verbose: bool) -> Result<Exit> {
    let workspace = Workspace::open(&common.project()?)?;
    workspace.require_setup()?;
    let Rendered {
        resolved, desired, ..
    } = workspace.render()?;
    let outcome = Outcome::planned(&workspace, desired)?;
    let Outcome { desired, plan, .. } = &outcome;
    changes::warn(&outcome.warnings);
    changes::warn(&delivery::missing_launchers(desired.outputs.values()));

    let intent = &workspace.intent;
    let hooks = hook_state::of(&resolved, &outcome)?;
    let packages = Installed::all(&resolved.packages, intent, plan);
    let delegation = outbound::of(&resolved, desired);
    let unshared = unshared(&resolved);
    changes::warn(&resolved.take_problems());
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
            delegation: &delegation,
            scopes: &desired.scopes,
            unshared: &unshared,
        });
        return Ok(Exit::DONE);
    }

    let named = if verbose { usize::MAX } else { NAMED };
    print_attention(&hooks, &outcome, named);
    ui::out("");
    if verbose {
        let rows: Vec<_> = packages.iter().map(Installed::row).collect();
        ui::table(&["PACKAGE", "VERSION", "SOURCE", "STATE", "FILES"], &rows);
        print_hooks(&hooks);
        ui::out("");
    } else {
        print_summary(&packages, &hooks);
    }
    print_scopes(&desired.scopes, named);
    print_origins_and_targets(&outcome, &delegation);
    if !unshared.is_empty() {
        let names = few(&unshared, named);
        ui::paragraph(&format!(
            "Made by hand for Claude Code, and not given to the other targets: {names}. \
             To give them these, set `\"share_own\": true` in {INTENT}."
        ));
    }
    if !verbose {
        ui::say("`orchex status --verbose` lists every package and hook.");
    }
    Ok(Exit::DONE)
}

/// Drift, hooks that are off against the user's will, and what a target does not get.
fn print_attention(hooks: &[HookStatus], outcome: &Outcome, named: usize) {
    let Outcome { desired, plan, .. } = outcome;
    if !plan.changes.is_empty() {
        ui::out(verdict(plan));
        let mut changes: Vec<_> = plan.conflicts().chain(plan.carried_out()).collect();
        let unnamed = changes.len().saturating_sub(named);
        changes.truncate(named);
        for change in changes {
            ui::out(format_args!("  {:9}{}", change.state.as_ref(), change.slot));
        }
        if unnamed > 0 {
            ui::out(format_args!("  and {unnamed} more"));
        }
    }

    // A hook is not off merely because one of its events is unknown to the targets.
    let lacks_event = |hook: &HookStatus| hook.state == HookState::NoSuchEvent;
    let with_event: BTreeSet<String> = ids(hooks, |it| !lacks_event(it)).into_iter().collect();
    let is_off = |hook: &HookStatus| {
        !(hook.live || is_by_choice(hook) || (lacks_event(hook) && with_event.contains(&hook.id())))
    };
    let mut states = Vec::new();
    for hook in hooks {
        if is_off(hook) && !states.contains(&hook.state) {
            states.push(hook.state);
        }
    }
    for state in states {
        let ids = ids(hooks, |hook| hook.state == state && is_off(hook));
        let count = text::count(ids.len(), "hook");
        let state: &str = state.into();
        ui::paragraph(&format!("{count} {state} ({}).", few(&ids, named)));
    }

    for (plugin, part) in &desired.uncarried {
        ui::paragraph(&format!("`{plugin}` comes without {part}."));
    }
    let deliveries = desired.deliveries.iter();
    let losses = deliveries.filter(|one| one.state != DeliveryState::Delivered);
    targets::print(losses, named);
    if plan.changes.is_empty() {
        ui::out(verdict(plan));
    }
}

fn print_summary(packages: &[Installed], hooks: &[HookStatus]) {
    let mut names = Vec::new();
    let mut builtin = Vec::new();
    for Installed { about, enabled, .. } in packages {
        let remark = if *enabled { "" } else { " (disabled)" };
        names.push(format!("{}{remark}", about.name));
        if about.source == BUILTIN {
            builtin.push(about.name);
        }
    }
    if names.is_empty() {
        ui::out("No package is installed.");
    } else {
        let count = text::count(names.len(), "package");
        ui::paragraph(&format!("{count}: {}.", names.join(", ")));
    }

    let live = ids(hooks, |hook| hook.live).len();
    let foreign = ids(hooks, |it| it.live && !builtin.contains(&&*it.package));
    let count = text::count(live, "live hook");
    if !foreign.is_empty() {
        ui::paragraph(&format!("{count}, with {}.", few(&foreign, NAMED)));
    } else if live > 0 {
        ui::out(format_args!("{count}."));
    }
    for (state, heading) in [
        (HookState::Disabled, "Disabled"),
        (HookState::SwitchedOff, "Off until the config turns them on"),
    ] {
        let off = ids(hooks, |hook| hook.state == state);
        if !off.is_empty() {
            ui::paragraph(&format!("{heading}: {}.", few(&off, NAMED)));
        }
    }
}

/// What `share_own` would add. A file that cannot be read is for `doctor` to report.
fn unshared(resolved: &Resolved) -> Vec<String> {
    if resolved.intent.share_own {
        return Vec::new();
    }
    let items = own::items(&[], resolved).unwrap_or_default();
    let kinds = items
        .iter()
        .map(|item| (DeliveryKind::of(&item.body), &item.name));
    let named = kinds.filter(|(kind, _)| *kind != DeliveryKind::File);
    named.map(|(kind, name)| format!("{kind} {name}")).collect()
}

fn print_scopes(scopes: &[Report], named: usize) {
    for scope in scopes {
        let mut line = match scope.packages.join(", ") {
            names if names.is_empty() => format!("Scope {}: no package.", scope.folder),
            names => format!("Scope {}: {names}.", scope.folder),
        };
        let mut at_root: Vec<_> = scope.at_root.iter().collect();
        at_root.sort_by_key(|it| it.kind == DeliveryKind::Setting);
        let names: Vec<String> = at_root
            .iter()
            .map(|it| format!("{} {}", it.kind, it.name))
            .collect();
        if !names.is_empty() {
            let names = few(&names, named);
            line = format!("{line} These cannot be scoped, and go to the root: {names}.");
        }
        ui::paragraph(&line);
    }
}

fn print_origins_and_targets(outcome: &Outcome, delegation: &[Outbound]) {
    for (name, pin) in &outcome.desired.pins {
        let pin = pin.describe();
        ui::out(format_args!("Source {name} is pinned to {pin}."));
    }
    for target in ClientId::all() {
        let deliveries = outcome.desired.deliveries.iter();
        let whole =
            deliveries.filter(|it| it.target == target && it.state == DeliveryState::Delivered);
        let counts = delivery::counted(whole.filter(|it| it.kind != DeliveryKind::Hook));
        if !counts.is_empty() {
            ui::paragraph(&format!("Delivered to {}: {counts}.", target.name()));
        }
    }
    for sentence in outbound::sentences(delegation) {
        ui::paragraph(&sentence);
    }
}

fn is_by_choice(hook: &HookStatus) -> bool {
    matches!(hook.state, HookState::Disabled | HookState::SwitchedOff)
}

/// `PACKAGE/HOOK`, once for each hook whatever its events.
fn ids(hooks: &[HookStatus], is_wanted: impl Fn(&HookStatus) -> bool) -> Vec<String> {
    let mut seen = BTreeSet::new();
    let wanted = hooks.iter().filter(|hook| is_wanted(hook));
    wanted
        .map(HookStatus::id)
        .filter(|id| seen.insert(id.clone()))
        .collect()
}

fn few(ids: &[String], limit: usize) -> String {
    text::first_few(&ids.iter().map(String::as_str).collect::<Vec<_>>(), limit)
}

fn verdict(plan: &Plan) -> String {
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

/// A row for each hook, with all the events for which it is in the same state.
fn print_hooks(hooks: &[HookStatus]) {
    let mut order = Vec::new();
    let mut events: BTreeMap<(String, &str), Vec<&str>> = BTreeMap::new();
    for hook in hooks {
        let key: (String, &str) = (hook.id(), hook.state.into());
        let known = events.entry(key.clone()).or_default();
        if known.is_empty() {
            order.push(key);
        }
        if !known.contains(&hook.event.as_str()) {
            known.push(hook.event.as_str());
        }
    }
    if order.is_empty() {
        return;
    }

    let mut rows = Vec::new();
    for key in order {
        let listed = events[&key].join(", ");
        rows.push(vec![key.0, key.1.into(), listed]);
    }
    ui::out("");
    ui::table(&["HOOK", "STATE", "EVENTS"], &rows);
}
