//! `report kpi`: how well routing, the CLIs, the gates, the guards and the hooks did.

use std::collections::{BTreeMap, HashSet};
use std::hash::{BuildHasher, RandomState};
use std::time::Duration;

use anyhow::Result;
use serde_json::{Value, json};

use super::{Page, Span, Table, date, entry};
use crate::base::text;
use crate::log::{DAY_SECONDS, read};
use crate::project::Project;

#[derive(Clone, Copy, Default)]
struct Rate {
    good: u32,
    all: u32,
}

impl Rate {
    fn add(&mut self, ok: Option<bool>) {
        self.all += u32::from(ok.is_some());
        self.good += u32::from(ok == Some(true));
    }

    /// To one decimal, and 0 without data.
    fn percent(self) -> f64 {
        (f64::from(self.good) * 1000.0 / f64::from(self.all.max(1))).round() / 10.0
    }

    fn row(self, name: &str) -> Vec<String> {
        vec![
            name.into(),
            if self.all == 0 {
                "no data".into()
            } else {
                format!("{:.1}%", self.percent())
            },
            format!("{} of {}", self.good, self.all),
        ]
    }
}

/// Microseconds, kept to three digits so that a million of them fit in a few buckets.
#[derive(Default)]
struct Latency(BTreeMap<u32, usize>);

impl Latency {
    fn add(&mut self, micros: u64) {
        let micros = u32::try_from(micros).unwrap_or(u32::MAX);
        let step = 10_u32.pow(micros.max(1).ilog10().saturating_sub(2));
        *self.0.entry(micros / step * step).or_default() += 1;
    }

    fn runs(&self) -> usize {
        self.0.values().sum()
    }

    fn millis_at(&self, percentile: usize) -> f64 {
        let mut wanted = (self.runs() * percentile).div_ceil(100);
        let found = self.0.iter().find(|(_, count)| {
            wanted = wanted.saturating_sub(**count);
            wanted == 0
        });
        found.map_or(0.0, |(micros, _)| f64::from(*micros) / 1000.0)
    }

    fn to_json(&self) -> Value {
        json!({ "runs": self.runs(), "median_ms": self.millis_at(50), "p95_ms": self.millis_at(95), "max_ms": self.millis_at(100) })
    }
}

#[derive(Default)]
struct Totals {
    span: Span,
    sessions: HashSet<u64>,
    routes: Rate,
    calls: Rate,
    gates: Rate,
    /// With their milliseconds in all.
    by_cli: BTreeMap<String, (Rate, u64)>,
    error_classes: BTreeMap<String, usize>,
    blocks: BTreeMap<String, usize>,
    asks: BTreeMap<String, usize>,
    subagents: BTreeMap<String, usize>,
    latency: BTreeMap<String, Latency>,
    failed_hooks: usize,
}

pub fn page(project: &Project, since: i64) -> Result<Page> {
    let (mut totals, hasher) = (Totals::default(), RandomState::new());
    let skipped = read::each(project, since, |line, _| {
        totals.span.add(line.second);
        totals
            .sessions
            .extend((!line.sid.0.is_empty()).then(|| hasher.hash_one(&line.sid.0)));
        let name = &*line.name.0;
        match &*line.kind.0 {
            "route" => totals.routes.add(line.ok),
            "quality_gate" => totals.gates.add(line.ok),
            "agent" => *entry(&mut totals.subagents, name) += 1,
            "guard" => {
                *entry(
                    if line.decision.0 == "ask" {
                        &mut totals.asks
                    } else {
                        &mut totals.blocks
                    },
                    name,
                ) += 1
            }
            "hook" => {
                entry(&mut totals.latency, name).add(line.us);
                totals.failed_hooks += usize::from(line.ok == Some(false));
            }
            "cli_call" => {
                totals.calls.add(line.ok);
                let (rate, millis) = entry(&mut totals.by_cli, name);
                rate.add(line.ok);
                *millis = millis.saturating_add(line.duration_ms);
                if line.ok == Some(false) {
                    *entry(&mut totals.error_classes, &line.error_class.0) += 1;
                }
            }
            _ => {}
        }
    })?;
    let failed = (totals.failed_hooks > 0).then(|| {
        format!(
            " A handler failed in {}: see `orchex report log --type hook`.",
            text::count(totals.failed_hooks, "hook call")
        )
    });
    Ok(Page {
        title: "How the harness did",
        summary: totals.span.describe(skipped) + &failed.unwrap_or_default(),
        tables: totals.tables(),
        json: totals.to_json(skipped),
    })
}

impl Totals {
    fn to_json(&self, skipped: usize) -> Value {
        let by_cli = self.by_cli.iter().map(|(tool, (rate, millis))| {
            (tool, json!({ "calls": rate.all, "succeeded": rate.good, "mean_ms": millis / u64::from(rate.all.max(1)) }))
        });
        json!({
            "events": self.span.events,
            "days_covered": self.span.days(),
            "skipped_lines": skipped,
            "sessions": self.sessions.len(),
            "routes": { "decisions": self.routes.all, "matched": self.routes.good, "match_rate": self.routes.percent() },
            "cli": {
                "calls": self.calls.all,
                "succeeded": self.calls.good,
                "success_rate": self.calls.percent(),
                "by_tool": by_cli.collect::<BTreeMap<_, _>>(),
                "by_error_class": self.error_classes,
            },
            "gates": { "run": self.gates.all, "passed": self.gates.good, "pass_rate": self.gates.percent() },
            "blocks_by_guard": self.blocks,
            "asks_by_guard": self.asks,
            "subagents": self.subagents,
            "hook_latency": self.latency.iter().map(|(event, latency)| (event, latency.to_json())).collect::<BTreeMap<_, _>>(),
            "failed_hook_calls": self.failed_hooks,
        })
    }

    fn tables(&self) -> Vec<Table> {
        let counts = |title, header, map: &BTreeMap<String, usize>| {
            let mut pairs: Vec<_> = map.iter().collect();
            pairs.sort_by_key(|(_, count)| std::cmp::Reverse(**count));
            Table {
                title,
                header,
                rows: pairs
                    .iter()
                    .take(50)
                    .map(|(name, count)| vec![(*name).clone(), count.to_string()])
                    .collect(),
                chart: Some(1),
            }
        };
        let rates = [
            self.routes.row("Route match rate"),
            self.calls.row("CLI success rate"),
            self.gates.row("Quality gates passed"),
        ];
        let clis = self.by_cli.iter().map(|(tool, (rate, millis))| {
            [
                rate.row(tool),
                vec![format!(
                    "{:.1}",
                    Duration::from_millis(millis / u64::from(rate.all.max(1))).as_secs_f64()
                )],
            ]
            .concat()
        });
        let latency = self.latency.iter().map(|(event, latency)| {
            [event.clone(), latency.runs().to_string()]
                .into_iter()
                .chain([50, 95, 100].map(|at| format!("{:.2}", latency.millis_at(at))))
                .collect()
        });
        let days = self
            .span
            .by_day
            .iter()
            .rev()
            .take(14)
            .rev()
            .map(|(day, count)| vec![date(day * DAY_SECONDS), count.to_string()]);
        vec![
            Table {
                title: "Rates",
                header: &["Measure", "Rate", "Count"],
                rows: rates.into(),
                chart: Some(1),
            },
            counts("Blocks by guard", &["Guard", "Blocks"], &self.blocks),
            counts("Questions by guard", &["Guard", "Asked"], &self.asks),
            Table {
                title: "CLI calls",
                header: &["CLI", "Success", "Count", "Mean s"],
                rows: clis.collect(),
                chart: Some(1),
            },
            counts("CLI errors", &["Class", "Calls"], &self.error_classes),
            counts("Subagents", &["Agent", "Starts"], &self.subagents),
            Table {
                title: "Hook latency",
                header: &["Event", "Runs", "Median ms", "p95 ms", "Max ms"],
                rows: latency.collect(),
                chart: Some(2),
            },
            Table {
                title: "Latest days",
                header: &["Day", "Events"],
                rows: days.collect(),
                chart: Some(1),
            },
        ]
    }
}
