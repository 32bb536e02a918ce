//! What the user should know of what each target got.

use crate::base::diagnostic::Diagnostic;
use crate::base::{json, text};
use crate::clients::{ClientId, Delivery};
use crate::model::output::Content;
use crate::model::place::Place;
use crate::reconcile::plan::{Action, Plan};
use crate::render::Desired;
use std::collections::BTreeMap;

pub fn counted<'a>(deliveries: impl IntoIterator<Item = &'a Delivery>) -> String {
    let mut counts: BTreeMap<&str, usize> = BTreeMap::new();
    deliveries
        .into_iter()
        .for_each(|delivery| *counts.entry(delivery.kind).or_default() += 1);
    counts
        .into_iter()
        .map(|(kind, count)| text::count(count, kind))
        .collect::<Vec<_>>()
        .join(", ")
}

/// Said when a run writes the files concerned, and not again on every later run.
pub fn warnings(desired: &Desired, plan: &Plan) -> Vec<Diagnostic> {
    let written = || {
        plan.changes
            .iter()
            .filter(|change| matches!(change.action, Action::Create | Action::Update))
    };
    let mut warnings: Vec<String> = Vec::new();
    for (client, step) in [
        (
            ClientId::Codex,
            "runs project hooks only after you trust each one, in the dialog at its start",
        ),
        (
            ClientId::Gemini,
            "needs the folder trusted, and each project agent acknowledged",
        ),
    ] {
        let wider: Vec<&Delivery> = desired
            .account
            .iter()
            .filter(|one| one.target == client && one.widens_access)
            .collect();
        let is_among_changes = |one: &&Delivery| {
            one.kind == "setting" || written().any(|change| change.slot.path.contains(&one.name))
        };
        let touches_target = written().any(|change| {
            change.slot.place.is_some()
                || change
                    .slot
                    .path
                    .starts_with(&format!(".{}/", client.name()))
                || change.slot.path.starts_with(".agents/")
        });
        if touches_target && wider.iter().any(is_among_changes) {
            warnings.push(format!(
                "{} cannot enforce the limits of {}, so access is wider there; see `orchex status`",
                client.name(),
                counted(wider)
            ));
        }
        if written().any(|change| *change.slot.path == *client.hooks_file()) {
            warnings.push(format!("{} {step}", client.name()));
        }
    }
    let servers = written().filter_map(|change| desired.outputs.get(&change.slot));
    warnings
        .into_iter()
        .map(Diagnostic::from)
        .chain(missing_launchers(servers))
        .collect()
}

pub fn missing_launchers<'a>(
    outputs: impl Iterator<Item = &'a crate::model::output::Output>,
) -> Vec<Diagnostic> {
    let missing = outputs.filter_map(|output| {
        let (Some(Place::Key(keys)), Content::Entry(server)) =
            (&output.slot.place, &output.content)
        else {
            return None;
        };
        let command = server["command"]
            .as_str()
            .filter(|command| !command.contains(['$', '/']) && which::which(command).is_err())?;
        Some(format!(
            "the MCP server `{}` cannot start, because `{command}` is not on PATH; install it",
            keys.last()?
        ))
    });
    missing
        .collect::<std::collections::BTreeSet<_>>()
        .into_iter()
        .map(Diagnostic::from)
        .collect()
}
