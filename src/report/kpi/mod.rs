//! `report kpi`: how well routing, the CLIs, the gates, the guards and the hooks did.

mod figures;
mod hints;
mod measures;
mod page;

use std::collections::{BTreeMap, HashSet};
use std::hash::{BuildHasher, RandomState};

use anyhow::Result;

use super::span::{Span, day_of};
use super::{Report, entry};
use crate::log::read::{self, Line};
use crate::log::record::RecordKind;
use crate::model::level::Level;
use crate::project::Project;
use figures::Figures;
use hints::OpenHints;
use measures::{Calls, Latency, Rate};

type Counts = BTreeMap<String, usize>;

#[derive(Default)]
struct Totals {
    span: Span,
    /// The hashes of their ids, which take less memory.
    sessions: HashSet<u64>,
    hasher: RandomState,
    days: BTreeMap<i64, Day>,
    open_hints: OpenHints,
    hints: Rate,
    routes: Rate,
    calls: Rate,
    gates: Rate,
    by_cli: BTreeMap<String, Calls>,
    error_classes: Counts,
    blocks: Counts,
    asks: Counts,
    subagents: Counts,
    latency: BTreeMap<String, Latency>,
    failed_hooks: usize,
}

/// The figures of one day. A hint counts for the day of its prompt.
#[derive(Default)]
struct Day {
    events: usize,
    hints: Rate,
    routes: Rate,
    calls: Rate,
    gates: Rate,
    blocks: usize,
}

/// The page lists the latest `most_days` days one by one.
pub fn report(project: &Project, since: i64, most_days: usize) -> Result<Report<Figures>> {
    let mut totals = Totals::default();
    let skipped = read::each(project, since, |line, _| totals.add(line))?;
    Ok(Report {
        page: page::of(&totals, skipped, most_days),
        data: Figures::new(totals, skipped),
    })
}

impl Totals {
    fn add(&mut self, line: &Line) {
        self.span.add(line.second);
        if !line.session.is_empty() {
            self.sessions.insert(self.hasher.hash_one(&*line.session));
        }

        if let Some(day) = self.open_hints.close_by(line) {
            self.hints.good += 1;
            self.days.entry(day).or_default().hints.good += 1;
        }
        let day = self.days.entry(day_of(line.second)).or_default();
        day.events += 1;

        let Some(kind) = line.kind else { return };
        let name = &*line.name;
        let has_failed = line.ok == Some(false);
        match kind {
            RecordKind::Prompt => {
                let hints = u32::from(self.open_hints.start_turn(line));
                self.hints.all += hints;
                day.hints.all += hints;
            }
            RecordKind::Route => {
                self.routes.add(line.ok);
                day.routes.add(line.ok);
            }
            RecordKind::QualityGate => {
                self.gates.add(line.ok);
                day.gates.add(line.ok);
            }
            RecordKind::Agent => *entry(&mut self.subagents, name) += 1,
            RecordKind::Guard if &*line.decision == Level::Ask.name() => {
                *entry(&mut self.asks, name) += 1;
            }
            RecordKind::Guard => {
                *entry(&mut self.blocks, name) += 1;
                day.blocks += 1;
            }
            RecordKind::Hook => {
                entry(&mut self.latency, name).add(line.us);
                self.failed_hooks += usize::from(has_failed);
            }
            RecordKind::CliCall => {
                self.calls.add(line.ok);
                day.calls.add(line.ok);
                entry(&mut self.by_cli, name).add(line.ok, line.duration_ms);
                if has_failed {
                    *entry(&mut self.error_classes, &line.error_class) += 1;
                }
            }
            _ => {}
        }
    }
}
