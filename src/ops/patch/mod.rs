//! Unified diffs of a project: a plan as one, and hand edits kept as patches.

mod edits;
mod keep;
mod plan_diff;

pub use keep::{Choice, keep_edits};
pub use plan_diff::of;
