//! What a guard judges: the built-in rules, and the project's own in `guards.yaml`. The hooks only call these.

pub mod destructive;
#[cfg(test)]
mod fuzz;
pub mod own;
pub mod protected;

use std::collections::BTreeMap;

use serde::Deserialize;

/// The built-in rules: each id, and what it stops.
pub const RULES: [(&str, &str); 13] = [
    ("rm-recursive", "Deleting the root, a system or home folder, the whole project or its .git"),
    ("chmod-recursive", "Recursive chmod or chown of the root, a system or home folder"),
    ("git-force-push", "A force push without a lease; rewriting or deleting main or master"),
    ("git-reset-hard", "git reset --hard"),
    ("git-clean", "A forced git clean of the whole work tree"),
    ("git-discard", "Discarding all uncommitted changes, or all stashes"),
    ("sql-destroy", "DROP, TRUNCATE, DELETE without WHERE, and their like in Redis and MongoDB"),
    ("disk-overwrite", "Formatting, wiping or writing onto a disk device"),
    ("machine-halt", "Shutdown, reboot, killing every process, a fork bomb"),
    ("unreadable-command", "A command too deep or too large to check"),
    ("protect-harness", "Changes to the settings, hooks and guards that check the agent"),
    ("protect-env", "Reading .env files, apart from examples"),
    ("protect-generated", "Edits to files that orchex builds"),
];

#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    #[default]
    #[serde(alias = "block", alias = "on", alias = "true")]
    Deny,
    Ask,
    #[serde(alias = "allow", alias = "false")]
    Off,
}

impl Level {
    pub fn name(self) -> &'static str {
        match self {
            Self::Deny => "deny",
            Self::Ask => "ask",
            Self::Off => "off",
        }
    }
}

/// `rules` in the config of `guardrails`.
#[derive(Default, Deserialize)]
pub struct Levels {
    rules: BTreeMap<String, Setting>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "a rule is `deny`, `ask` or `off`")]
enum Setting {
    Named(Level),
    Switch(bool),
}

impl Levels {
    pub fn of(&self, rule: &str) -> Level {
        match self.rules.get(rule) {
            Some(Setting::Named(level)) => *level,
            Some(Setting::Switch(false)) => Level::Off,
            _ => Level::Deny,
        }
    }
}

/// A built-in rule that something breaks, and what to tell the model.
pub type Breach = (&'static str, String);
