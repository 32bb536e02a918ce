//! Prints what each target got.

use std::collections::BTreeMap;

use crate::base::{text, ui};
use crate::clients::{ClientId, Delivery, DeliveryState};
use crate::ops::delivery::counted;
use crate::render::Desired;

/// One row for the items that fared alike on one target.
pub fn print(desired: &Desired) {
    let mut groups: BTreeMap<(ClientId, DeliveryState, &str), Vec<&Delivery>> = BTreeMap::new();
    for one in &desired.deliveries {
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
                describe(&group, reason),
            ]
        })
        .collect();
    ui::out("");
    ui::table(&["TARGET", "STATE", "WHAT"], &rows);
}

fn describe(group: &[&Delivery], reason: &str) -> String {
    let counts = counted(group.iter().copied());
    if reason.is_empty() {
        return counts;
    }
    let names: Vec<&str> = group.iter().map(|delivery| &*delivery.name).collect();
    let names = text::clip(&names.join(", "), 70);
    let is_wider = group.iter().any(|delivery| delivery.widens_access);
    let remark = if is_wider { " (wider access)" } else { "" };
    format!("{counts} ({names}): {reason}{remark}")
}
