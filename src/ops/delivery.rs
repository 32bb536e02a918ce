//! What the user should know of what each target got.

use std::collections::{BTreeMap, BTreeSet};

use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::path::RelPath;
use crate::base::text;
use crate::clients::{ClientId, Delivery, DeliveryKind};
use crate::model::output::{Content, Output};
use crate::model::place::Place;
use crate::model::slot::Slot;
use crate::project::lock::Lock;
use crate::reconcile::plan::{Action, Plan};
use crate::render::Desired;

/// Such as "2 agents, 1 skill".
pub fn counted<'a>(deliveries: impl IntoIterator<Item = &'a Delivery>) -> String {
    let mut counts: BTreeMap<DeliveryKind, usize> = BTreeMap::new();
    for delivery in deliveries {
        *counts.entry(delivery.kind).or_default() += 1;
    }
    let parts: Vec<String> = counts
        .into_iter()
        .map(|(kind, count)| text::count(count, &kind.to_string()))
        .collect();
    parts.join(", ")
}

/// Said when they arise, and not again on every later run. `old` is the lock before this run, and
/// `before` is what an update starts from.
pub fn warnings(
    desired: &Desired,
    plan: &Plan,
    old: Option<&Lock>,
    before: Option<&Desired>,
) -> Vec<Diagnostic> {
    let written: Vec<&Slot> = plan
        .changes
        .iter()
        .filter(|change| matches!(change.action, Action::Create | Action::Update))
        .map(|change| &change.slot)
        .collect();

    let mut warnings = Vec::new();
    for client in ClientId::all() {
        let spec = client.spec();
        // Every target calls orchex, so the lock has this file unless it is excluded.
        let file = RelPath::known(spec.hooks.file);
        let is_known =
            old.is_some_and(|it| it.files.contains_key(&file) || it.entries.contains_key(&file));
        let is_new = !is_known && written.iter().any(|slot| spec.may_own(&slot.path));

        let mut wider = wider_access(client, desired);
        if !is_new {
            match before {
                Some(before) => keep_unknown(&mut wider, &wider_access(client, before)),
                None => keep_written(&mut wider, desired, old, &written),
            }
        }
        if !wider.is_empty() {
            let message = format!(
                "{} cannot enforce the limits of {}, so access is wider there",
                spec.name,
                counted(wider)
            );
            warnings.push(Diagnostic::new(Code::Loss, message).help("see `orchex status`"));
        }

        // A client that has its hooks as entries may ask again about one that changes.
        let needs_trust = |slot: &&Slot| {
            slot.path.ends_with(spec.hooks.file)
                && (is_new || slot.to_string().contains("#/hooks/"))
        };
        if let Some(step) = spec.trust_step
            && written.iter().any(needs_trust)
        {
            warnings.push(Diagnostic::new(
                Code::Caution,
                format!("{} {step}", spec.name),
            ));
        }
    }
    warnings.extend(missing_launchers(
        written.iter().filter_map(|slot| desired.outputs.get(slot)),
    ));
    warnings
}

fn wider_access(client: ClientId, desired: &Desired) -> Vec<&Delivery> {
    let all = desired.deliveries.iter();
    all.filter(|one| one.target == client && one.widens_access)
        .collect()
}

fn keep_unknown(wider: &mut Vec<&Delivery>, known: &[&Delivery]) {
    let known: BTreeSet<_> = known.iter().map(|it| (it.kind, it.name.as_str())).collect();
    wider.retain(|one| !known.contains(&(one.kind, one.name.as_str())));
}

/// A setting that a client drops leaves no trace in its files. Claude Code's entry for it shows
/// whether it is new, and without that target only the arrival of a package does.
fn keep_written(
    wider: &mut Vec<&Delivery>,
    desired: &Desired,
    old: Option<&Lock>,
    written: &[&Slot],
) {
    let mut deliveries = desired.deliveries.iter();
    let has_claude = deliveries.any(|it| it.target == ClientId::CLAUDE);
    let mut packages = desired.packages.keys();
    let has_arrival = packages.any(|name| old.is_none_or(|it| !it.packages.contains_key(name)));
    let entries = written.iter().filter(|slot| slot.place.is_some());
    let entries: Vec<String> = entries.map(ToString::to_string).collect();

    wider.retain(|one| {
        if one.kind != DeliveryKind::Setting {
            return written.iter().any(|slot| slot.path.contains(&one.name));
        }
        if !has_claude {
            return has_arrival;
        }
        let (keys, value) = one.name.split_once(' ').unwrap_or((one.name.as_str(), ""));
        let key = format!("#/{}", keys.replace('.', "/"));
        let element = format!("{key}[{value}]");
        entries
            .iter()
            .any(|it| it.ends_with(&key) || it.ends_with(&element))
    });
}

pub fn missing_launchers<'a>(outputs: impl Iterator<Item = &'a Output>) -> Vec<Diagnostic> {
    let missing: BTreeSet<Diagnostic> = outputs.filter_map(missing_launcher).collect();
    missing.into_iter().collect()
}

fn missing_launcher(output: &Output) -> Option<Diagnostic> {
    let (Some(Place::Key(keys)), Content::Entry(server)) = (&output.slot.place, &output.content)
    else {
        return None;
    };
    let command = server["command"].as_str()?;
    if command.contains(['$', '/']) || which::which(command).is_ok() {
        return None;
    }
    let message = format!(
        "the MCP server `{}` cannot start, because `{command}` is not on PATH",
        keys.last()?
    );
    Some(Diagnostic::new(Code::Off, message).help("install it"))
}
