//! The five layers of a harness, from the bottom.

use std::collections::HashSet;

use serde::Serialize;

use super::definitions::Definition;
use super::files::File;
use super::settings::Settings;
use super::{Exam, instructions};
use crate::model::item::Kind;

#[derive(Serialize)]
pub struct Layer {
    pub name: &'static str,
    pub count: usize,
}

pub(super) fn count(
    exam: &Exam,
    always: &[File],
    definitions: &[Definition],
    settings: &Settings,
    servers: usize,
) -> Vec<Layer> {
    // One command in two files runs once.
    let mut seen = HashSet::new();
    let hooks: Vec<_> = settings
        .hooks
        .iter()
        .filter(|hook| seen.insert((&hook.event, &hook.action)))
        .collect();
    if let Some(hook) = hooks.get(exam.options.max_hooks) {
        let message = format!(
            "{} hooks, more than {}: each costs a process, and together they are hard to reason about",
            hooks.len(),
            exam.options.max_hooks
        );
        exam.report(
            "too-many-hooks",
            &hook.at,
            message,
            "merge the hooks of one event, and remove those that no longer earn their keep",
        );
    }
    let of = |kind: Kind| {
        definitions
            .iter()
            .filter(|definition| definition.kind == kind)
            .count()
    };
    let counts = [
        (
            "instructions",
            always.len()
                + definitions
                    .iter()
                    .filter(|rule| instructions::is_scoped(rule))
                    .count(),
        ),
        ("hooks", hooks.len()),
        ("skills", of(Kind::Skill) + of(Kind::Command)),
        ("subagents", of(Kind::Agent)),
        ("mcp", servers),
    ];
    counts.map(|(name, count)| Layer { name, count }).into()
}
