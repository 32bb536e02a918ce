//! Tells a command that finds its own work half done from one that is merely repeated.
//!
//! A repeated `new`, `guard add` or `source remove` is an error. After an interruption, or when the
//! transaction plans again, the same command must go on from where it was.

use super::workspace::Workspace;

/// The headline of a command whose own part was done before the interruption.
pub(super) const FINISHED: &str = "Finished an interrupted run; there was no more to remove.";

impl Workspace {
    /// Whether an earlier run began to write, and did not finish.
    pub fn is_rerun(&self) -> bool {
        !self.recorded.ledger.is_empty()
    }

    /// Whether that run wrote everything, and stopped before it could delete its ledger.
    pub(super) fn has_only_ledger_left(&self) -> bool {
        self.is_rerun() && self.recorded.ledger.last() == self.recorded.lock.as_deref()
    }
}
