//! The five layers of a harness, from the bottom.

use std::collections::HashSet;

use serde::Serialize;

use super::checker::Checker;
use super::definitions::Definition;
use super::file::File;
use super::finding::FindingId;
use super::settings::Settings;
use crate::model::item::Kind;

#[derive(Serialize)]
pub struct LayerCount {
    pub name: &'static str,
    pub count: usize,
}

pub(super) fn count(
    checker: &Checker,
    instructions: &[File],
    definitions: &[Definition],
    settings: &Settings,
    servers: usize,
) -> Vec<LayerCount> {
    let of_kind = |kind| definitions.iter().filter(|one| one.kind == kind).count();
    let scoped_rules = definitions
        .iter()
        .filter(|one| one.is_scoped_rule())
        .count();
    let layer = |name, count| LayerCount { name, count };
    vec![
        layer("instructions", instructions.len() + scoped_rules),
        layer("hooks", count_hooks(checker, settings)),
        layer("skills", of_kind(Kind::Skill) + of_kind(Kind::Command)),
        layer("subagents", of_kind(Kind::Agent)),
        layer("mcp", servers),
    ]
}

/// Also reports a count that is too high.
fn count_hooks(checker: &Checker, settings: &Settings) -> usize {
    // The client runs a command once, even if two files list it.
    let mut seen = HashSet::new();
    let hooks: Vec<_> = settings
        .hooks
        .iter()
        .filter(|hook| seen.insert((&hook.event, &hook.action)))
        .collect();

    let limit = checker.options.max_hooks;
    if let Some(first_too_many) = hooks.get(limit) {
        let message = format!(
            "{} hooks, more than {limit}: each costs a process, \
             and together they are hard to reason about",
            hooks.len()
        );
        let fix = "merge the hooks of one event, and remove those that no longer earn their keep";
        checker.report(FindingId::TooManyHooks, &first_too_many.site, message, fix);
    }
    hooks.len()
}
