//! The totals as tables.

use std::cmp::Reverse;
use std::time::Duration;

use super::measures::Rate;
use super::{Counts, Totals};
use crate::base::text;
use crate::log::DAY_SECONDS;
use crate::report::{Page, Table, date};

const MOST_NAMES: usize = 50;

pub(super) fn of(totals: &Totals, skipped: usize, most_days: usize) -> Page {
    let mut summary = vec![totals.span.describe(skipped)];
    if totals.failed_hooks > 0 {
        summary.push(format!(
            "A handler failed in {}: see `orchex report log --type hook`.",
            text::count(totals.failed_hooks, "hook call")
        ));
    }
    Page {
        title: "How the harness did",
        summary: summary.join(" "),
        tables: vec![
            rates(totals),
            counts("Blocks by guard", &["Guard", "Blocks"], &totals.blocks),
            counts("Questions by guard", &["Guard", "Asked"], &totals.asks),
            cli_calls(totals),
            counts("CLI errors", &["Class", "Calls"], &totals.error_classes),
            counts("Subagents", &["Agent", "Starts"], &totals.subagents),
            hook_latency(totals),
            by_day(totals, most_days),
        ],
    }
}

fn rates(totals: &Totals) -> Table {
    Table {
        title: "Rates",
        header: &["Measure", "Rate", "Count"],
        rows: vec![
            rate_row("Route match rate", totals.routes),
            rate_row("Hints followed", totals.hints),
            rate_row("CLI success rate", totals.calls),
            rate_row("Quality gates passed", totals.gates),
        ],
        chart: Some(1),
    }
}

fn rate_row(name: &str, rate: Rate) -> Vec<String> {
    let percent = match rate.all {
        0 => "no data".into(),
        _ => format!("{:.1}%", rate.percent()),
    };
    let count = format!("{} of {}", rate.good, rate.all);
    vec![name.into(), percent, count]
}

fn counts(title: &'static str, header: &'static [&'static str], counts: &Counts) -> Table {
    let mut sorted: Vec<_> = counts.iter().collect();
    sorted.sort_by_key(|(_, count)| Reverse(**count));
    let rows = sorted
        .into_iter()
        .take(MOST_NAMES)
        .map(|(name, count)| vec![name.clone(), count.to_string()]);
    Table {
        title,
        header,
        rows: rows.collect(),
        chart: Some(1),
    }
}

fn cli_calls(totals: &Totals) -> Table {
    let mut rows = Vec::new();
    for (tool, calls) in &totals.by_cli {
        let mean = Duration::from_millis(calls.mean_ms());
        let mut row = rate_row(tool, calls.success);
        row.push(format!("{:.1}", mean.as_secs_f64()));
        rows.push(row);
    }
    Table {
        title: "CLI calls",
        header: &["CLI", "Success", "Count", "Mean s"],
        rows,
        chart: Some(1),
    }
}

fn hook_latency(totals: &Totals) -> Table {
    let mut rows = Vec::new();
    for (event, latency) in &totals.latency {
        let mut row = vec![event.clone(), latency.runs().to_string()];
        for percentile in [50, 95, 100] {
            row.push(format!("{:.2}", latency.millis_at(percentile)));
        }
        rows.push(row);
    }
    Table {
        title: "Hook latency",
        header: &["Event", "Runs", "Median ms", "p95 ms", "Max ms"],
        rows,
        chart: Some(2),
    }
}

fn by_day(totals: &Totals, most_days: usize) -> Table {
    let earlier = totals.days.len().saturating_sub(most_days);
    let mut rows = Vec::new();
    for (number, day) in totals.days.iter().skip(earlier) {
        let mut row = vec![date(number * DAY_SECONDS), day.events.to_string()];
        row.extend([day.hints, day.routes, day.calls, day.gates].map(share));
        row.push(day.blocks.to_string());
        rows.push(row);
    }
    Table {
        title: "By day",
        header: &[
            "Day",
            "Events",
            "Hints followed",
            "Routes",
            "CLI calls",
            "Gates",
            "Blocks",
        ],
        rows,
        chart: Some(1),
    }
}

/// A day has few events, so counts say more than a percentage.
fn share(rate: Rate) -> String {
    match rate.all {
        0 => "-".into(),
        all => format!("{} of {all}", rate.good),
    }
}
