//! The usage as tables.

use std::cmp::Reverse;

use super::{HOOK_DAYS, OTHER_DAYS, Row, State, Usage};
use crate::base::text;
use crate::log::inventory::Category;
use crate::report::span::Span;
use crate::report::{Page, Table};

pub fn of(usage: &Usage, span: &Span) -> Page {
    Page {
        title: "What the harness uses",
        summary: summary(usage, span),
        tables: vec![
            unused(usage),
            repeated_failures(usage),
            used(usage),
            not_visible(usage),
        ],
    }
}

fn summary(usage: &Usage, span: &Span) -> String {
    let mut sentences = vec![span.describe(usage.skipped_lines)];
    sentences.push(format!(
        "Unused means {HOOK_DAYS} idle days for a hook and {OTHER_DAYS} for the rest: {} of {}.",
        usage.unused.len(),
        usage.items.len()
    ));

    let too_soon = in_state(usage, State::TooSoon).count();
    if too_soon > 0 {
        sentences.push(format!("For {too_soon} it is too soon to tell."));
    }
    if usage.hooks_not_seen > 0 {
        sentences.push(format!(
            "The log cannot see the {} in settings that orchex does not run.",
            text::count(usage.hooks_not_seen, "hook")
        ));
    }
    sentences.join(" ")
}

fn in_state(usage: &Usage, state: State) -> impl Iterator<Item = &Row> {
    usage.items.iter().filter(move |row| row.state == state)
}

fn cost(row: &Row) -> String {
    match row.kind {
        Category::Mcp => "its tools".into(),
        _ => row.context_tokens.to_string(),
    }
}

fn unused(usage: &Usage) -> Table {
    let rows = usage.unused.iter().map(|row| {
        vec![
            row.kind.to_string(),
            row.name.clone(),
            row.idle_days.to_string(),
            cost(row),
            row.remove.clone(),
        ]
    });
    Table {
        title: "Unused",
        header: &[
            "Kind",
            "Name",
            "Idle days",
            "Tokens a request",
            "Remove with",
        ],
        rows: rows.collect(),
        chart: Some(3),
    }
}

fn repeated_failures(usage: &Usage) -> Table {
    let rows = usage.guard_candidates.iter().map(|candidate| {
        vec![
            candidate.failures.to_string(),
            text::clip(&candidate.command, 60),
            candidate.add.clone(),
        ]
    });
    Table {
        title: "Repeated failures: candidates for a guard",
        header: &["Failures", "Command", "Add with"],
        rows: rows.collect(),
        chart: Some(0),
    }
}

fn used(usage: &Usage) -> Table {
    let mut used: Vec<&Row> = in_state(usage, State::Used)
        .filter(|row| !matches!(row.kind, Category::Hook | Category::Rule))
        .collect();
    used.sort_by_key(|row| Reverse(row.uses));

    let rows = used.iter().map(|row| {
        vec![
            row.kind.to_string(),
            row.name.clone(),
            row.uses.to_string(),
            row.last_used.clone().unwrap_or_default(),
            cost(row),
        ]
    });
    Table {
        title: "Used",
        header: &["Kind", "Name", "Uses", "Last used", "Tokens a request"],
        rows: rows.collect(),
        chart: Some(2),
    }
}

fn not_visible(usage: &Usage) -> Table {
    let mut rows = Vec::new();
    for row in &usage.items {
        if let State::NotSeen(why) = row.state {
            rows.push(vec![
                row.kind.to_string(),
                row.name.clone(),
                why.to_string(),
            ]);
        }
    }
    Table {
        title: "Use not visible",
        header: &["Kind", "Name", "Why"],
        rows,
        chart: None,
    }
}
