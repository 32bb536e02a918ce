//! The hooks of package `guardrails`.

pub mod builtin_rules;
pub mod git_context;
mod guard_checks;
pub mod link_check;
mod link_probe;
pub mod project_guards;
pub mod repeated_failure;
mod snapshots;
mod work_tree;
