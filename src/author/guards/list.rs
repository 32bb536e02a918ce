//! Lists the built-in rules and the project's own guards alike.

use anyhow::Result;
use serde::Serialize;
use serde_json::Value;
use strum::IntoEnumIterator;

use super::InForce;
use crate::base::diagnostic::Diagnostic;
use crate::guard::RuleId;
use crate::guard::own::{Check, Guard, Target};
use crate::project::Project;

#[derive(Serialize)]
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
}

#[derive(Clone, Copy, Serialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Author {
    Builtin,
    Project,
}

pub fn all(project: &Project) -> Result<Listing> {
    let in_force = InForce::load(project)?;
    let mut guards = Vec::new();
    for rule in RuleId::iter() {
        guards.push(ListedGuard {
            id: rule.to_string(),
            origin: Author::Builtin,
            action: in_force.levels.of(rule).name(),
            on: String::new(),
            reason: rule.description().into(),
        });
    }
    guards.extend(in_force.resolved.guards().guards.iter().flat_map(actions));
    Ok(Listing {
        guards,
        problems: in_force.problems,
    })
}

fn actions(guard: &Guard) -> Vec<ListedGuard> {
    let all = [
        ("deny", guard.deny.as_ref().map(target_fields)),
        ("ask", guard.ask.as_ref().map(target_fields)),
        ("after_edit", guard.after_edit.as_ref().map(check_fields)),
        ("before_stop", guard.before_stop.as_ref().map(check_fields)),
    ];
    let mut listed = Vec::new();
    for (action, fields) in all {
        if let Some(fields) = fields
            && !fields.is_empty()
        {
            listed.push(ListedGuard {
                id: guard.id.clone(),
                origin: Author::Project,
                action,
                on: fields.join(", "),
                reason: guard.reason.clone(),
            });
        }
    }
    listed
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
