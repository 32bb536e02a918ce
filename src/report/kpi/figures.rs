//! What `report kpi --json` prints.

use std::collections::BTreeMap;

use serde::Serialize;

use super::measures::{Calls, Latency};
use super::{Counts, Totals};

#[derive(Serialize)]
pub struct Figures {
    events: usize,
    days_covered: usize,
    skipped_lines: usize,
    sessions: usize,
    routes: RouteFigures,
    cli: CliFigures,
    gates: GateFigures,
    blocks_by_guard: Counts,
    asks_by_guard: Counts,
    subagents: Counts,
    hook_latency: BTreeMap<String, LatencyFigures>,
    failed_hook_calls: usize,
}

#[derive(Serialize)]
struct RouteFigures {
    decisions: u32,
    matched: u32,
    match_rate: f64,
}

#[derive(Serialize)]
struct CliFigures {
    calls: u32,
    succeeded: u32,
    success_rate: f64,
    by_tool: BTreeMap<String, ToolFigures>,
    by_error_class: Counts,
}

#[derive(Serialize)]
struct ToolFigures {
    calls: u32,
    succeeded: u32,
    mean_ms: u64,
}

#[derive(Serialize)]
struct GateFigures {
    run: u32,
    passed: u32,
    pass_rate: f64,
}

#[derive(Serialize)]
struct LatencyFigures {
    runs: usize,
    median_ms: f64,
    p95_ms: f64,
    max_ms: f64,
}

impl Figures {
    pub(super) fn new(totals: Totals, skipped_lines: usize) -> Self {
        Self {
            events: totals.span.events,
            days_covered: totals.span.days(),
            skipped_lines,
            sessions: totals.sessions.len(),
            routes: RouteFigures {
                decisions: totals.routes.all,
                matched: totals.routes.good,
                match_rate: totals.routes.percent(),
            },
            cli: CliFigures {
                calls: totals.calls.all,
                succeeded: totals.calls.good,
                success_rate: totals.calls.percent(),
                by_tool: map_values(totals.by_cli, tool_figures),
                by_error_class: totals.error_classes,
            },
            gates: GateFigures {
                run: totals.gates.all,
                passed: totals.gates.good,
                pass_rate: totals.gates.percent(),
            },
            blocks_by_guard: totals.blocks,
            asks_by_guard: totals.asks,
            subagents: totals.subagents,
            hook_latency: map_values(totals.latency, latency_figures),
            failed_hook_calls: totals.failed_hooks,
        }
    }
}

fn tool_figures(calls: &Calls) -> ToolFigures {
    ToolFigures {
        calls: calls.success.all,
        succeeded: calls.success.good,
        mean_ms: calls.mean_ms(),
    }
}

fn latency_figures(latency: &Latency) -> LatencyFigures {
    LatencyFigures {
        runs: latency.runs(),
        median_ms: latency.millis_at(50),
        p95_ms: latency.millis_at(95),
        max_ms: latency.millis_at(100),
    }
}

fn map_values<T, U>(map: BTreeMap<String, T>, convert: fn(&T) -> U) -> BTreeMap<String, U> {
    map.into_iter()
        .map(|(name, value)| (name, convert(&value)))
        .collect()
}
