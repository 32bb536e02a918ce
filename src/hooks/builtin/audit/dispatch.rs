//! Logs a hook call itself: which handlers ran, how long they took, and their verdicts. The dispatcher calls this last.

use std::time::Duration;

use anyhow::Result;
use serde_json::json;

use crate::base::json;
use crate::hooks::context::Context;
use crate::log::excerpt;
use crate::model::reply::Reply;

pub struct Ran {
    pub handler: String,
    pub took: Duration,
    pub failure: Option<String>,
}

pub fn record(context: &Context, reply: &Reply, runs: &[Ran]) -> Result<()> {
    let event = context.event;
    let tool = Some(event.tool()).filter(|tool| !tool.is_empty());
    for verdict in &reply.verdicts {
        let fields = json!({ "name": verdict.guard, "decision": verdict.level.name(), "event": event.name, "tool": tool, "reason": excerpt(&verdict.reason, 500) });
        super::log(context, "guard", &fields)?;
    }
    let micros = |time: Duration| u64::try_from(time.as_micros()).unwrap_or(u64::MAX);
    let ran: json::Map = runs
        .iter()
        .map(|run| (run.handler.clone(), micros(run.took).into()))
        .collect();
    let failures: Vec<String> = runs
        .iter()
        .filter_map(|run| Some(excerpt(run.failure.as_ref()?, super::FAILURE_CHARS)))
        .collect();
    let fields = json!({
        "name": event.name,
        "tool": tool,
        "us": micros(context.resolved.started.elapsed()),
        "ran": ran,
        "ok": (!failures.is_empty()).then_some(false),
        "failures": (!failures.is_empty()).then_some(failures),
    });
    super::log(context, "hook", &fields)
}
