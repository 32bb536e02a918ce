//! Logs a hook call itself: which handlers ran, how long they took, and their verdicts.

use std::time::Duration;

use anyhow::Result;

use super::{OUTPUT_CHARS, log};
use crate::hooks::context::Context;
use crate::log::excerpt;
use crate::log::record::{FailedHandlers, Record};
use crate::model::reply::Reply;

pub struct Ran {
    pub handler: String,
    pub took: Duration,
    pub failure: Option<String>,
}

/// The dispatcher calls this last.
pub fn record(context: &Context, reply: &Reply, runs: &[Ran]) -> Result<()> {
    let event = context.event;
    let tool = match event.tool.as_str() {
        "" => None,
        name => Some(name),
    };
    for verdict in &reply.verdicts {
        let record = Record::Guard {
            name: &verdict.guard,
            decision: verdict.level.name(),
            event: &event.name,
            tool,
            reason: excerpt(&verdict.reason, 500),
        };
        log(context, &record)?;
    }

    let ran = runs
        .iter()
        .map(|run| (run.handler.clone(), micros(run.took).into()))
        .collect();
    let record = Record::Hook {
        name: &event.name,
        tool,
        ran,
        failure: failed_handlers(runs),
        us: micros(context.resolved.started.elapsed()),
    };
    log(context, &record)
}

fn failed_handlers(runs: &[Ran]) -> Option<FailedHandlers> {
    let failures: Vec<String> = runs
        .iter()
        .filter_map(|run| run.failure.as_ref())
        .map(|failure| excerpt(failure, OUTPUT_CHARS))
        .collect();
    if failures.is_empty() {
        return None;
    }
    Some(FailedHandlers {
        ok: false,
        failures,
    })
}

fn micros(time: Duration) -> u64 {
    u64::try_from(time.as_micros()).unwrap_or(u64::MAX)
}
