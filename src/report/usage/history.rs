//! What the log shows of each thing's use, and for how long it was watched.
//!
//! Idle time runs on a clock that only the log advances, from a thing's last use or its arrival.
//! So a new thing, a log that stopped, or one that was off for months makes nothing look unused.

use std::collections::{BTreeMap, BTreeSet};

use crate::log::DAY_SECONDS;
use crate::log::inventory::{self, Category};
use crate::log::read::Line;
use crate::log::record::RecordKind;
use crate::report::entry;
use crate::report::span::Span;

/// A longer silence may mean that logging was off, so it counts as this much.
const LONGEST_GAP: i64 = 30 * DAY_SECONDS;
const CLIENT_LIMIT: usize = 10;

/// How one thing has been used.
pub struct Activity {
    pub uses: usize,
    /// The second of its last use.
    pub last_used: Option<i64>,
    pub idle_days: i64,
}

#[derive(Clone, Copy, Default)]
struct Tracked {
    uses: usize,
    last_used: Option<i64>,
    /// What the clock showed at its last use or its arrival.
    idle_from: i64,
    /// The number of the latest inventory at which it was there.
    present_at: Option<usize>,
}

#[derive(Default)]
pub struct History {
    pub span: Span,
    /// The names of the clients that have started a session.
    pub clients: BTreeSet<String>,
    /// How often each command failed.
    pub failures: BTreeMap<String, usize>,
    things: BTreeMap<String, Tracked>,
    inventories: usize,
    /// The seconds for which the log has been watching.
    clock: i64,
    watched_until: Option<i64>,
}

impl History {
    pub fn add(&mut self, line: &Line) {
        self.span.add(line.second);
        // Calls of a CLI are logged even while uses are not, so they do not advance the clock.
        if line.kind != Some(RecordKind::CliCall) {
            self.advance_clock(line.second);
        }

        let Some(kind) = line.kind else { return };
        match kind {
            RecordKind::Hook => {
                for handler in line.ran.keys() {
                    self.note_use(Category::Hook, handler, line.second);
                }
            }
            RecordKind::Skill => self.note_use(Category::Skill, &line.name, line.second),
            RecordKind::Agent => self.note_use(Category::Agent, &line.name, line.second),
            RecordKind::Rule => self.note_use(Category::Rule, &line.name, line.second),
            RecordKind::Mcp => self.note_use(Category::Mcp, &line.name, line.second),
            RecordKind::CliCall => self.note_use(Category::Agent, &line.agent, line.second),
            RecordKind::SessionStart if self.clients.len() < CLIENT_LIMIT => {
                self.clients.insert(line.client.to_string());
            }
            RecordKind::Failure => *entry(&mut self.failures, &line.command) += 1,
            RecordKind::Inventory => self.note_inventory(line),
            _ => {}
        }
    }

    fn advance_clock(&mut self, second: i64) {
        if let Some(until) = self.watched_until {
            self.clock += (second - until).clamp(0, LONGEST_GAP);
        }
        self.watched_until = self.watched_until.max(Some(second));
    }

    fn note_use(&mut self, category: Category, name: &str, second: i64) {
        let thing = entry(&mut self.things, &inventory::key(category, name));
        thing.uses += 1;
        thing.last_used = thing.last_used.max(Some(second));
        thing.idle_from = self.clock;
        thing.present_at = Some(self.inventories);
    }

    fn note_inventory(&mut self, line: &Line) {
        for key in &line.items {
            let thing = entry(&mut self.things, key);
            let has_just_arrived = thing.present_at < Some(self.inventories);
            if has_just_arrived {
                thing.idle_from = self.clock;
            }
            thing.present_at = Some(self.inventories + 1);
        }
        self.inventories += 1;
    }

    pub fn activity(&self, key: &str) -> Activity {
        let thing = self.things.get(key).copied().unwrap_or_default();
        let is_watched = thing.present_at == Some(self.inventories);
        let idle_days = if is_watched {
            (self.clock - thing.idle_from) / DAY_SECONDS
        } else {
            0
        };
        Activity {
            uses: thing.uses,
            last_used: thing.last_used,
            idle_days,
        }
    }
}
