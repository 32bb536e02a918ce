//! What a guard judges: the built-in rules, and the project's own in `guards.yaml`.
//! The hooks only call these.

pub mod destructive;
#[cfg(test)]
mod fuzz;
pub mod own;
pub mod protected;
mod rule_id;
pub mod shell;

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::base::wildcard::wildcard;
use crate::model::level::Level;
pub use rule_id::RuleId;

/// The package whose hooks enforce the guards, and whose config holds the levels of the rules.
pub const PACKAGE: &str = "guardrails";

/// `rules` in the config of `guardrails`.
#[derive(Default, Deserialize)]
pub struct Levels {
    rules: BTreeMap<String, Setting>,
}

/// A level, or `true` or `false` for `deny` or `off`.
#[derive(Deserialize)]
#[serde(untagged, expecting = "a rule is `deny`, `ask` or `off`")]
enum Setting {
    Named(Level),
    Switch(bool),
}

impl Levels {
    pub fn of(&self, rule: RuleId) -> Level {
        match self.rules.get(rule.as_ref()) {
            Some(Setting::Named(level)) => *level,
            Some(Setting::Switch(false)) => Level::Off,
            Some(Setting::Switch(true)) | None => Level::Deny,
        }
    }
}

/// A built-in rule that something breaks, and what to tell the model.
pub struct Breach {
    pub rule: RuleId,
    pub reason: String,
}

impl Breach {
    pub fn new(rule: RuleId, reason: impl Into<String>) -> Self {
        Self {
            rule,
            reason: reason.into(),
        }
    }
}

/// Whether one name of a path in a command stands for `name`.
/// As in the shell, a `*` does not match a leading dot.
fn name_matches(given: &str, name: &str) -> bool {
    wildcard(given, name) && given.starts_with('.') == name.starts_with('.')
}
