//! Breaks the loop of running one failing command again and again.

use anyhow::Result;
use serde::Deserialize;

use crate::base::text;
use crate::guard;
use crate::hooks::context::Context;
use crate::model::reply::Reply;

#[derive(Default, Deserialize)]
struct Settings {
    repeated_failure_limit: usize,
}

pub fn run(context: &Context) -> Result<Reply> {
    let command = context.event.command.trim();
    let tally = format!("failures-{}", text::hash(command.as_bytes()));
    if !context.event.is_failure() {
        context.session.remove(&tally);
        return Ok(Reply::default());
    }

    // Each failure adds one byte, so that parallel hooks lose no count.
    context.session.append(&tally, "");
    let failures = context.session.get(&tally).unwrap_or_default().len();
    let settings: Settings = context.resolved.config(guard::PACKAGE);
    if failures == 0 || !failures.is_multiple_of(settings.repeated_failure_limit) {
        return Ok(Reply::default());
    }

    let command = text::clip(command, 200);
    Ok(Reply::context(format!(
        "[orchex] `{command}` has now failed {failures} times. \
         Stop, tell the user what you tried and what you saw, and ask how to go on."
    )))
}
