//! The hooks that run inside the binary, one file each. A manifest names one with `"builtin": NAME`.
// They share one signature, whether or not they can fail.
#![allow(clippy::unnecessary_wraps)]

pub mod audit;
pub mod core;
pub mod guardrails;
pub mod monitor;
pub mod quality;
pub mod routing;

use anyhow::Result;

use super::context::Context;
use crate::base::diagnostic::Diagnostic;
use crate::base::text;
use crate::model::reply::Reply;

pub type Run = fn(&Context) -> Result<Reply>;

const ALL: &[(&str, Run)] = &[
    ("task-state", core::task_state::run),
    ("plan-gate", core::plan_gate::run),
    ("shared-context", core::shared_context::run),
    ("compaction", core::compaction::run),
    ("clean-up", core::clean_up::run),
    ("context-hints", quality::context_hints::run),
    ("lint-on-save", quality::lint_on_save::run),
    ("reminders", quality::reminders::run),
    ("test-result", quality::test_result::run),
    ("test-tampering", quality::tampering::run),
    ("stop-summary", quality::stop_summary::run),
    ("builtin-rules", guardrails::builtin_rules::run),
    ("project-guards", guardrails::project_guards::run),
    ("repeated-failure", guardrails::repeated_failure::run),
    ("git-context", guardrails::git_context::run),
    ("link-check", guardrails::link_check::run),
    ("router", routing::router::run),
    ("codex-check", routing::codex_suggestions::run),
    ("gemini-research", routing::gemini_suggestions::run),
    ("mcp-launcher", routing::mcp_launcher::run),
    ("tmux-panes", monitor::run),
    ("log-retention", audit::retention::run),
    ("log-cli-calls", audit::cli_calls::run),
    ("log-routes", audit::routes::run),
    ("log-usage", audit::usage::run),
];

pub fn named(name: &str) -> Result<Run> {
    let found = ALL.iter().find(|(known, _)| *known == name);
    found.map(|(_, run)| *run).ok_or_else(|| {
        Diagnostic::unknown("built-in hook", name, ALL.iter().map(|(known, _)| known)).into()
    })
}
