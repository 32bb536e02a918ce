//! Tells the user what each target got.

use std::collections::BTreeMap;

use crate::base::{json, text, ui};
use crate::clients::ClientId;
use crate::clients::{Delivery, Fate};
use crate::model::output::Content;
use crate::model::place::Place;
use crate::ops::delivery::counted;
use crate::reconcile::plan::{Action, Plan};
use crate::render::Desired;

pub fn print(desired: &Desired) {
    let mut groups: BTreeMap<(ClientId, Fate, &str), Vec<&Delivery>> = BTreeMap::new();
    desired.account.iter().for_each(|one| {
        groups
            .entry((one.target, one.state, &one.reason))
            .or_default()
            .push(one)
    });
    let rows = groups.into_iter().map(|((target, state, reason), group)| {
        let names: Vec<&str> = group.iter().map(|delivery| &*delivery.name).collect();
        let wider = if group.iter().any(|delivery| delivery.widens_access) {
            " (wider access)"
        } else {
            ""
        };
        let detail = if reason.is_empty() {
            String::new()
        } else {
            format!(" ({}): {reason}{wider}", text::clip(&names.join(", "), 70))
        };
        vec![
            target.name().into(),
            json::plain(&serde_json::json!(state)),
            counted(group) + &detail,
        ]
    });
    ui::out("");
    ui::table(&["TARGET", "STATE", "WHAT"], &rows.collect::<Vec<_>>());
}
