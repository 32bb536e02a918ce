//! What `report kpi --json` prints.

use std::collections::BTreeMap;

use serde::Serialize;

use super::measures::{Calls, Latency, Rate};
use super::{Counts, Day, Totals};
use crate::log::DAY_SECONDS;
use crate::report::date;

#[derive(Serialize)]
pub struct Figures {
    events: usize,
    days_covered: usize,
    skipped_lines: usize,
    sessions: usize,
    routes: RouteFigures,
    hints: HintFigures,
    cli: CliFigures,
    gates: GateFigures,
    blocks_by_guard: Counts,
    asks_by_guard: Counts,
    subagents: Counts,
    hook_latency: BTreeMap<String, LatencyFigures>,
    failed_hook_calls: usize,
    by_day: BTreeMap<String, DayFigures>,
}

#[derive(Serialize)]
struct DayFigures {
    events: usize,
    routes: RouteFigures,
    hints: HintFigures,
    cli: CallFigures,
    gates: GateFigures,
    blocks: usize,
}

#[derive(Serialize)]
struct HintFigures {
    given: u32,
    followed: u32,
    follow_rate: f64,
}

#[derive(Serialize)]
struct RouteFigures {
    decisions: u32,
    matched: u32,
    match_rate: f64,
}

#[derive(Serialize)]
struct CallFigures {
    calls: u32,
    succeeded: u32,
    success_rate: f64,
}

#[derive(Serialize)]
struct CliFigures {
    #[serde(flatten)]
    all: CallFigures,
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
            routes: route_figures(totals.routes),
            hints: hint_figures(totals.hints),
            cli: CliFigures {
                all: call_figures(totals.calls),
                by_tool: map_values(totals.by_cli, tool_figures),
                by_error_class: totals.error_classes,
            },
            gates: gate_figures(totals.gates),
            blocks_by_guard: totals.blocks,
            asks_by_guard: totals.asks,
            subagents: totals.subagents,
            hook_latency: map_values(totals.latency, latency_figures),
            failed_hook_calls: totals.failed_hooks,
            by_day: totals.days.into_iter().map(day_figures).collect(),
        }
    }
}

fn day_figures((number, day): (i64, Day)) -> (String, DayFigures) {
    let figures = DayFigures {
        events: day.events,
        routes: route_figures(day.routes),
        hints: hint_figures(day.hints),
        cli: call_figures(day.calls),
        gates: gate_figures(day.gates),
        blocks: day.blocks,
    };
    (date(number * DAY_SECONDS), figures)
}

fn route_figures(rate: Rate) -> RouteFigures {
    RouteFigures {
        decisions: rate.all,
        matched: rate.good,
        match_rate: rate.percent(),
    }
}

fn hint_figures(rate: Rate) -> HintFigures {
    HintFigures {
        given: rate.all,
        followed: rate.good,
        follow_rate: rate.percent(),
    }
}

fn call_figures(rate: Rate) -> CallFigures {
    CallFigures {
        calls: rate.all,
        succeeded: rate.good,
        success_rate: rate.percent(),
    }
}

fn gate_figures(rate: Rate) -> GateFigures {
    GateFigures {
        run: rate.all,
        passed: rate.good,
        pass_rate: rate.percent(),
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
