//! The hooks of package `core`.

pub mod clean_up;
pub mod compaction;
pub mod places;
pub mod plan_gate;
pub mod plans;
pub mod shared_context;
pub mod task_state;
