//! Bounds on the time and memory that one line may take. A short line can expand to a great deal.

use std::cell::Cell;
use std::time::{Duration, Instant};

use anyhow::{Result, bail};

use crate::base::diagnostic::{Code, Diagnostic};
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
        let excess = if depth > NESTING_LIMIT {
            format!("it is nested deeper than the limit of {NESTING_LIMIT}")
        } else if self.spent.get() > EXPANDED_LIMIT {
            format!("it expands past the limit of {} MiB", EXPANDED_LIMIT >> 20)
        } else if Instant::now() >= self.deadline {
            format!("it takes longer to read than the limit of {TIME_LIMIT:?}")
        } else {
            return Ok(());
        };
        bail!(Diagnostic::new(Code::Limit, excess))
    }

    /// Refuses a script before the parser spends memory on it.
    pub fn admit(&self, source: &str, depth: usize) -> Result<()> {
        if source.len() > SOURCE_LIMIT {
            let excess = format!("it is longer than the limit of {} KiB", SOURCE_LIMIT >> 10);
            bail!(Diagnostic::new(Code::Limit, excess));
        }
        self.spend(source.len());
        // Brackets in quoted text count here too, hence the wide margin.
        self.check(depth.max(text::bracket_depth(source, b"(", b")") / 64))
    }
}
