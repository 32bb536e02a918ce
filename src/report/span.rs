//! The period in which a report's events lie.

use std::collections::BTreeMap;

use super::{date, with_skipped};
use crate::base::text;
use crate::log::DAY_SECONDS;

#[derive(Default)]
pub struct Span {
    pub events: usize,
    /// How many events each day has. Days are counted from 1970.
    by_day: BTreeMap<i64, usize>,
}

pub fn day_of(second: i64) -> i64 {
    second.div_euclid(DAY_SECONDS)
}

impl Span {
    pub fn add(&mut self, second: i64) {
        *self.by_day.entry(day_of(second)).or_default() += 1;
        self.events += 1;
    }

    fn first_and_last_day(&self) -> Option<(i64, i64)> {
        Some((
            *self.by_day.keys().next()?,
            *self.by_day.keys().next_back()?,
        ))
    }

    /// Days without an event count too.
    pub fn days(&self) -> usize {
        match self.first_and_last_day() {
            Some((first, last)) => usize::try_from(last - first + 1).unwrap_or(0),
            None => 0,
        }
    }

    pub fn describe(&self, skipped: usize) -> String {
        let covered = match self.first_and_last_day() {
            Some((first, last)) => format!(
                "The log covers {}, {} to {}, with {} on {}.",
                text::count(self.days(), "day"),
                date(first * DAY_SECONDS),
                date(last * DAY_SECONDS),
                text::count(self.events, "event"),
                text::count(self.by_day.len(), "day")
            ),
            None => format!(
                "The log covers 0 days: no events were found. \
                 Sessions record them once `orchex install {}` has been run.",
                crate::hooks::builtin::audit::ROUTE_AUDIT
            ),
        };
        with_skipped(covered, skipped)
    }
}
