//! Prints what each target got, and which other clients could be targets.

use std::collections::BTreeMap;

use crate::base::{text, ui};
use crate::clients::{ClientId, Delivery, DeliveryState};
use crate::ops::delivery::counted;
use crate::resolve::Resolved;

/// One row for the items that fared alike on one target, with at most `named` of their names.
pub fn print<'a>(deliveries: impl Iterator<Item = &'a Delivery>, named: usize) {
    let mut groups: BTreeMap<(ClientId, DeliveryState, &str), Vec<&Delivery>> = BTreeMap::new();
    for one in deliveries {
        groups
            .entry((one.target, one.state, &one.reason))
            .or_default()
            .push(one);
    }
    let rows: Vec<Vec<String>> = groups
        .into_iter()
        .map(|((target, state, reason), group)| {
            vec![
                target.name().into(),
                state.to_string(),
                describe(&group, reason, named),
            ]
        })
        .collect();
    if !rows.is_empty() {
        ui::table(&["TARGET", "STATE", "WHAT"], &rows);
    }
}

fn describe(group: &[&Delivery], reason: &str, named: usize) -> String {
    let counts = counted(group.iter().copied());
    if reason.is_empty() {
        return counts;
    }
    let names: Vec<&str> = group.iter().map(|delivery| &*delivery.name).collect();
    let names = text::first_few(&names, named);
    let is_wider = group.iter().any(|delivery| delivery.widens_access);
    let remark = if is_wider { " (wider access)" } else { "" };
    format!("{counts} ({names}): {reason}{remark}")
}

/// Points out the clients whose files the project has, and that are no targets.
pub fn mention_others(resolved: &Resolved, named: &[ClientId]) {
    let project = &resolved.project;
    let targets = [resolved.intent.clients(), named.into()].concat();
    let is_used = |client: &ClientId| {
        client
            .spec()
            .signs
            .iter()
            .any(|it| project.path(it).exists())
    };
    let found: Vec<ClientId> = ClientId::all()
        .filter(|it| !targets.contains(it) && is_used(it))
        .collect();
    if found.is_empty() || project.is_user_tier() {
        return;
    }
    let titles: Vec<&str> = found.iter().map(|client| client.spec().title).collect();
    let names: Vec<&str> = found.iter().map(|client| client.name()).collect();
    ui::say(format_args!(
        "This project has files of {}. To deliver there too, run `orchex sync --target {}`.",
        titles.join(", "),
        names.join(",")
    ));
}
