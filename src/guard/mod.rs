//! What a guard judges: the built-in rules, and the guards of the project and its packages.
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
use crate::catalog::manifest;
use crate::model::level::Level;
pub use rule_id::RuleId;

/// The package whose hooks enforce the guards, and whose config holds the levels of the rules.
pub const PACKAGE: &str = manifest::GUARDRAILS;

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
    /// `config set` splits a key at its dots, and the id of a package's guard may have some.
    Dotted(BTreeMap<String, Setting>),
}

impl Levels {
    pub fn of(&self, rule: RuleId) -> Level {
        self.chosen(rule.as_ref()).unwrap_or(rule.default_level())
    }

    /// The level that the config gives to a package's guard. The project's own are edited instead.
    pub fn chosen_for(&self, guard: &own::Guard) -> Option<Level> {
        guard.home.package.as_ref()?;
        self.chosen(&guard.id)
    }

    pub fn chosen(&self, id: &str) -> Option<Level> {
        level_in(&self.rules, id)
    }
}

fn level_in(rules: &BTreeMap<String, Setting>, id: &str) -> Option<Level> {
    match rules.get(id) {
        Some(Setting::Named(level)) => Some(*level),
        Some(Setting::Switch(true)) => Some(Level::Deny),
        Some(Setting::Switch(false)) => Some(Level::Off),
        _ => {
            let (first, rest) = id.split_once('.')?;
            match rules.get(first)? {
                Setting::Dotted(inner) => level_in(inner, rest),
                _ => None,
            }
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
