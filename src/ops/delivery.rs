//! What the user should know of what each target got.

use std::collections::{BTreeMap, BTreeSet};

use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::text;
use crate::clients::{ClientId, Delivery, DeliveryKind};
use crate::model::output::{Content, Output};
use crate::model::place::Place;
use crate::model::slot::Slot;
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

/// Said when a run writes the files concerned, and not again on every later run.
pub fn warnings(desired: &Desired, plan: &Plan) -> Vec<Diagnostic> {
    let written: Vec<&Slot> = plan
        .changes
        .iter()
        .filter(|change| matches!(change.action, Action::Create | Action::Update))
        .map(|change| &change.slot)
        .collect();

    let mut warnings = Vec::new();
    for client in ClientId::all() {
        warnings.extend(wider_access(client, desired, &written));
        let spec = client.spec();
        if let Some(step) = spec.trust_step
            && written
                .iter()
                .any(|slot| slot.path.ends_with(spec.hooks.file))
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

fn wider_access(client: ClientId, desired: &Desired, written: &[&Slot]) -> Option<Diagnostic> {
    let wider: Vec<&Delivery> = desired
        .deliveries
        .iter()
        .filter(|one| one.target == client && one.widens_access)
        .collect();
    let touches_client = written
        .iter()
        .any(|slot| slot.place.is_some() || client.spec().may_own(&slot.path));
    let is_written = |one: &&Delivery| {
        one.kind == DeliveryKind::Setting
            || written.iter().any(|slot| slot.path.contains(&one.name))
    };
    if !touches_client || !wider.iter().any(is_written) {
        return None;
    }
    let message = format!(
        "{} cannot enforce the limits of {}, so access is wider there",
        client.name(),
        counted(wider)
    );
    Some(Diagnostic::new(Code::Loss, message).help("see `orchex status`"))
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
