//! The hooks that run inside the binary, one file each.
// They share one signature, whether or not they can fail.
#![allow(clippy::unnecessary_wraps)]

pub mod audit;
pub mod core;
pub mod guardrails;
pub mod monitor;
pub mod quality;
pub mod routing;

use anyhow::Result;
use serde_json::Value;
use strum::{EnumString, IntoEnumIterator, VariantNames};

use super::context::Context;
use crate::base::diagnostic::Diagnostic;
use crate::guard::{self, Levels, RuleId};
use crate::model::level::Level;
use crate::model::reply::Reply;
use crate::resolve::Resolved;
use crate::routing::PACKAGE as ROUTING;
pub use audit::dispatch::Ran;

const REMINDER_THRESHOLDS: [&str; 4] = [
    "/review_file_threshold",
    "/review_line_threshold",
    "/test_file_threshold",
    "/test_line_threshold",
];

/// A manifest names one with `"builtin": NAME`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString, VariantNames)]
#[strum(serialize_all = "kebab-case")]
pub enum Builtin {
    TaskState,
    PlanGate,
    SharedContext,
    Compaction,
    CleanUp,
    ContextHints,
    LintOnSave,
    Reminders,
    TestResult,
    TestTampering,
    StopSummary,
    #[strum(serialize = "builtin-rules")]
    GuardRules,
    ProjectGuards,
    RepeatedFailure,
    GitContext,
    LinkCheck,
    Router,
    Briefing,
    CodexCheck,
    GeminiResearch,
    McpLauncher,
    TmuxPanes,
    LogRetention,
    LogCliCalls,
    LogRoutes,
    LogUsage,
}

impl Builtin {
    pub fn named(name: &str) -> Result<Self> {
        name.parse()
            .map_err(|_| Diagnostic::unknown("built-in hook", name, Self::VARIANTS).into())
    }

    /// These act on a tier's own guards or state, so the other tier cannot stand in for them.
    pub fn runs_in_every_tier(self) -> bool {
        matches!(self, Self::ProjectGuards | Self::CleanUp)
    }

    /// These enforce a project's own rule levels and guards, or clear up after them, so another
    /// project cannot stand in for them.
    pub fn guards(self) -> bool {
        self == Self::GuardRules || self.runs_in_every_tier()
    }

    /// Whether the config leaves it nothing to do. A value of the wrong type is the default.
    pub fn is_switched_off(self, resolved: &Resolved) -> bool {
        let value = |package: &str, pointer: &str| {
            let config: Value = resolved.config(package);
            config.pointer(pointer).cloned().unwrap_or_default()
        };
        let guardrails = |pointer| value(guard::PACKAGE, pointer);
        let quality = |pointer| value(quality::PACKAGE, pointer);
        match self {
            Self::GuardRules => {
                let levels: Levels = resolved.config(guard::PACKAGE);
                RuleId::iter().all(|rule| levels.of(rule) == Level::Off)
                    && guardrails("/snapshots/enabled") == false
            }
            Self::GitContext => guardrails("/git_context") != true,
            Self::LinkCheck => {
                guardrails("/link_check/enabled") != true
                    || guardrails("/link_check/max_links") == 0
            }
            Self::RepeatedFailure => guardrails("/repeated_failure_limit") == 0,
            Self::LintOnSave => quality("/lint_on_save") == false,
            Self::Reminders => REMINDER_THRESHOLDS.iter().all(|key| quality(key) == 0),
            Self::McpLauncher => value("cocoindex", "/enabled") == false,
            Self::LogRetention => value(audit::CLI_LOGGING, "/retention_days") == 0,
            Self::CodexCheck => {
                value(ROUTING, "/codex/enabled") == false
                    && value("codex-suggestions", "/block_paths") == Value::Array(Vec::new())
            }
            Self::GeminiResearch => value(ROUTING, "/gemini/enabled") == false,
            _ => false,
        }
    }

    pub fn run(self, context: &Context) -> Result<Reply> {
        match self {
            Self::TaskState => core::task_state::run(context),
            Self::PlanGate => core::plan_gate::run(context),
            Self::SharedContext => core::shared_context::run(context),
            Self::Compaction => core::compaction::run(context),
            Self::CleanUp => core::clean_up::run(context),
            Self::ContextHints => quality::context_hints::run(context),
            Self::LintOnSave => quality::lint_on_save::run(context),
            Self::Reminders => quality::reminders::run(context),
            Self::TestResult => quality::test_result::run(context),
            Self::TestTampering => quality::tampering::run(context),
            Self::StopSummary => quality::stop_summary::run(context),
            Self::GuardRules => guardrails::builtin_rules::run(context),
            Self::ProjectGuards => guardrails::project_guards::run(context),
            Self::RepeatedFailure => guardrails::repeated_failure::run(context),
            Self::GitContext => guardrails::git_context::run(context),
            Self::LinkCheck => guardrails::link_check::run(context),
            Self::Router => routing::router::run(context),
            Self::Briefing => routing::briefing::run(context),
            Self::CodexCheck => routing::codex_suggestions::run(context),
            Self::GeminiResearch => routing::gemini_suggestions::run(context),
            Self::McpLauncher => routing::mcp_launcher::run(context),
            Self::TmuxPanes => monitor::run(context),
            Self::LogRetention => audit::retention::run(context),
            Self::LogCliCalls => audit::cli_calls::run(context),
            Self::LogRoutes => audit::routes::run(context),
            Self::LogUsage => audit::usage::run(context),
        }
    }
}

/// The dispatcher calls this once an event's handlers have all run.
pub fn after_dispatch(context: &Context, reply: &Reply, runs: &[Ran]) {
    if context.resolved.is_enabled(audit::ROUTE_AUDIT)
        && let Err(error) = audit::dispatch::record(context, reply, runs)
    {
        context.resolved.problem(Diagnostic::from(error));
    }
}
