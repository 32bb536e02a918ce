//! The hooks of `cli-logging` and `route-audit`. They write the event log and say nothing.

pub mod cli_calls;
pub mod dispatch;
pub mod retention;
pub mod routes;
pub mod usage;

use anyhow::Result;
use serde_json::Value;

use crate::hooks::context::Context;

/// How much of a failure's output is kept.
const FAILURE_CHARS: usize = 1000;

fn log(context: &Context, kind: &str, fields: &Value) -> Result<()> {
    crate::log::write(
        context.project,
        context.event.text("session_id"),
        kind,
        fields,
    )
}
