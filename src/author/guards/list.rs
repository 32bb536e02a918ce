//! Lists the built-in rules, the project's own guards and those of packages alike.

use std::collections::BTreeSet;

use anyhow::Result;
use serde::Serialize;
use serde_json::Value;
use strum::IntoEnumIterator;

use super::catalog::Bench;
use super::{InForce, Place};
use crate::base::diagnostic::Diagnostic;
use crate::guard::own::{Check, Target};
use crate::guard::{Levels, RuleId};
use crate::model::level::Level;
use crate::ops::guard_state::{Author, GuardState};

#[derive(Default, Serialize)]
pub struct Listing {
    pub guards: Vec<ListedGuard>,
    pub problems: Vec<Diagnostic>,
}

/// One action of a guard.
#[derive(Serialize)]
pub struct ListedGuard {
    pub id: String,
    pub origin: Author,
    pub action: &'static str,
    /// What it applies to. A built-in rule says that in its reason.
    pub on: String,
    pub reason: String,
    /// The folder of a monorepo that it is installed for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scope: Option<String>,
    /// Why it is off, or does less than its author declared.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub weakened: Option<Diagnostic>,
}

pub fn all(place: &Place) -> Result<Listing> {
    let mut listing = Listing::default();
    let mut states: Vec<GuardState> = Vec::new();
    if place.bare_catalog().is_none() {
        let in_force = InForce::load(&place.project)?;
        states = in_force.states;
        listing.problems = in_force.problems;
    }
    if let Some(catalog) = &place.catalog {
        let mut bench = Bench::of(catalog)?;
        let mut ids: BTreeSet<String> = states.iter().map(|state| state.id.clone()).collect();
        for guard in bench.guards().into_iter().flatten() {
            if ids.insert(guard.id.clone()) {
                states.push(GuardState::of_guard(guard, &Levels::default()));
            }
        }
        listing.problems.extend(bench.problems);
    }
    listing.guards = states.iter().flat_map(actions).collect();
    Ok(listing)
}

fn actions(state: &GuardState) -> Vec<ListedGuard> {
    let listed = |action, on, reason: &str| ListedGuard {
        id: state.id.clone(),
        origin: state.author,
        action,
        on,
        reason: reason.into(),
        scope: state.scope.clone(),
        weakened: state.weakened.clone(),
    };
    let Some(guard) = &state.guard else {
        let rule = RuleId::iter().find(|rule| rule.as_ref() == state.id);
        let reason = rule.map(RuleId::description).unwrap_or_default();
        return vec![listed(state.level.name(), String::new(), reason)];
    };

    let target = |written: Level| {
        let is_as_written = state.level == guard.level();
        if is_as_written { written } else { state.level }.name()
    };
    let check = |name| {
        if state.level == Level::Off {
            "off"
        } else {
            name
        }
    };
    let all = [
        (target(Level::Deny), guard.deny.as_ref().map(target_fields)),
        (target(Level::Ask), guard.ask.as_ref().map(target_fields)),
        (
            check("after_edit"),
            guard.after_edit.as_ref().map(check_fields),
        ),
        (
            check("before_stop"),
            guard.before_stop.as_ref().map(check_fields),
        ),
    ];
    let mut rows = Vec::new();
    for (action, fields) in all {
        if let Some(fields) = fields
            && !fields.is_empty()
        {
            rows.push(listed(action, fields.join(", "), &guard.reason));
        }
    }
    rows
}

fn target_fields(target: &Target) -> Vec<String> {
    let mut fields = Vec::new();
    push_patterns(&mut fields, "command", &target.command);
    push_patterns(&mut fields, "path", &target.path);
    push_patterns(&mut fields, "tool", &target.tool);
    fields
}

fn check_fields(check: &Check) -> Vec<String> {
    let mut fields = Vec::new();
    push_patterns(&mut fields, "path", &check.path);
    if !check.run.is_empty() {
        fields.push(format!("run {}", Value::from(check.run.as_str())));
    }
    if let Some(seconds) = check.timeout {
        fields.push(format!("timeout {seconds}"));
    }
    fields
}

/// Patterns are quoted as in JSON, since they may hold spaces and commas.
fn push_patterns(fields: &mut Vec<String>, key: &str, patterns: &[String]) {
    match patterns {
        [] => {}
        [one] => fields.push(format!("{key} {}", Value::from(one.as_str()))),
        several => fields.push(format!("{key} {}", Value::from(several))),
    }
}
