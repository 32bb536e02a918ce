//! What the log shows of each thing's use, and for how long it was watched.
//!
//! Idle time runs on a clock that only the log advances, from a thing's last use or its arrival. So a new thing, a log
//! that stopped, or one that was off for months makes nothing look unused.

use std::collections::{BTreeMap, BTreeSet};

use super::{Span, entry};
use crate::log::read::Line;
use crate::log::{DAY_SECONDS, inventory};

/// A longer silence may mean that logging was off, so it counts as this much.
const LONGEST_GAP: i64 = 30 * DAY_SECONDS;

#[derive(Clone, Copy, Default)]
pub struct Use {
    pub count: usize,
    pub last: Option<i64>,
    /// On the clock.
    idle_from: i64,
    /// The number of the latest inventory at which it was there.
    present_at: Option<usize>,
}

#[derive(Default)]
pub struct History {
    pub span: Span,
    pub clients: BTreeSet<String>,
    /// How often each command failed.
    pub failures: BTreeMap<String, usize>,
    uses: BTreeMap<String, Use>,
    inventories: usize,
    clock: i64,
    watched_until: Option<i64>,
}

impl History {
    pub fn add(&mut self, line: &Line) {
        self.span.add(line.second);
        // `cli-logging` goes on writing while `route-audit` is off.
        if line.kind.0 != "cli_call" {
            self.clock += self
                .watched_until
                .map_or(0, |until| (line.second - until).clamp(0, LONGEST_GAP));
            self.watched_until = self.watched_until.max(Some(line.second));
        }
        match &*line.kind.0 {
            "hook" => line
                .ran
                .keys()
                .for_each(|handler| self.used("hook", &handler.0, line.second)),
            kind @ ("skill" | "agent" | "rule" | "mcp") => {
                self.used(kind, &line.name.0, line.second)
            }
            "cli_call" => self.used("agent", &line.agent.0, line.second),
            "session_start" if self.clients.len() < 10 => {
                _ = self.clients.insert(line.client.0.to_string())
            }
            "failure" => *entry(&mut self.failures, &line.command.0) += 1,
            "inventory" => {
                for item in &line.items {
                    let thing = entry(&mut self.uses, &item.0);
                    if thing.present_at < Some(self.inventories) {
                        thing.idle_from = self.clock;
                    }
                    thing.present_at = Some(self.inventories + 1);
                }
                self.inventories += 1;
            }
            _ => {}
        }
    }

    fn used(&mut self, kind: &str, name: &str, second: i64) {
        let thing = entry(&mut self.uses, &inventory::key(kind, name));
        let (count, last) = (thing.count + 1, thing.last.max(Some(second)));
        *thing = Use {
            count,
            last,
            idle_from: self.clock,
            present_at: Some(self.inventories),
        };
    }

    /// With its idle days.
    pub fn of(&self, key: &str) -> (Use, i64) {
        let thing = self.uses.get(key).copied().unwrap_or_default();
        let is_watched = thing.present_at == Some(self.inventories);
        (
            thing,
            if is_watched {
                (self.clock - thing.idle_from) / DAY_SECONDS
            } else {
                0
            },
        )
    }
}
