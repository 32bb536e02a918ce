//! The hooks of `cli-logging` and `route-audit`. They write the event log and say nothing.

pub mod cli_calls;
pub mod dispatch;
pub mod retention;
pub mod routes;
pub mod usage;

use anyhow::Result;

use crate::hooks::context::Context;
use crate::log::record::Record;

pub const CLI_LOGGING: &str = "cli-logging";
pub const ROUTE_AUDIT: &str = "route-audit";

/// How much is kept of what was asked for in a failed call, and of its output.
const INPUT_CHARS: usize = 200;
const OUTPUT_CHARS: usize = 1000;

fn log(context: &Context, record: &Record) -> Result<()> {
    crate::log::write(context.project, &context.event.session_id, record)
}
