//! Bounds on the time and memory that one line may take. A short line can expand to a great deal.

use std::cell::Cell;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};

use crate::base::disk::NESTING_LIMIT;
use crate::base::text;

/// Twice what Linux lets a client hand to `bash -c`.
const SOURCE_LIMIT: usize = 256 << 10;
const EXPANDED_LIMIT: usize = 8 << 20;
const TIME_LIMIT: Duration = Duration::from_secs(2);

pub struct Budget {
    deadline: Instant,
    spent: Cell<usize>,
}

impl Budget {
    pub fn start() -> Self {
        Self {
            deadline: Instant::now() + TIME_LIMIT,
            spent: Cell::new(0),
        }
    }

    /// Whether there was room. If not, the next `check` fails.
    pub fn spend(&self, bytes: usize) -> bool {
        self.spent.set(self.spent.get().saturating_add(bytes));
        self.spent.get() <= EXPANDED_LIMIT
    }

    pub fn check(&self, depth: usize) -> Result<()> {
        ensure!(
            depth <= NESTING_LIMIT,
            "it is nested deeper than the limit of {NESTING_LIMIT}"
        );
        ensure!(
            self.spend(0),
            "it expands past the limit of {} MiB",
            EXPANDED_LIMIT >> 20
        );
        ensure!(
            Instant::now() < self.deadline,
            "it takes longer to read than the limit of {TIME_LIMIT:?}"
        );
        Ok(())
    }

    /// Refuses a script before the parser spends memory on it.
    pub fn admit(&self, source: &str, depth: usize) -> Result<()> {
        ensure!(
            source.len() <= SOURCE_LIMIT,
            "it is longer than the limit of {} KiB",
            SOURCE_LIMIT >> 10
        );
        self.spend(source.len());
        // Brackets in quoted text count here too, hence the wide margin.
        self.check(depth.max(text::bracket_depth(source, b"(", b")") / 64))
    }
}
