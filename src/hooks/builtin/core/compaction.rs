//! Takes a snapshot before compaction, and gives it back afterwards.

use anyhow::Result;

use super::{shared_context, task_state};
use crate::base::text;
use crate::hooks::context::Context;
use crate::model::event_name::EventName;
use crate::model::reply::Reply;

const SNAPSHOT: &str = "snapshot.md";

pub fn run(context: &Context) -> Result<Reply> {
    if context.event.name == EventName::PreCompact {
        context.session.put(SNAPSHOT, &snapshot(context));
        return Ok(Reply::default());
    }
    Ok(match context.session.get(SNAPSHOT) {
        Some(snapshot) if !snapshot.is_empty() => Reply::context(snapshot),
        _ => Reply::default(),
    })
}

fn snapshot(context: &Context) -> String {
    let mut parts = Vec::new();
    if let Some(summary) = shared_context::working_context(context) {
        parts.push(summary);
    }

    // The task-state hook reports a plan that cannot be read. The rest is still worth keeping.
    let settings = task_state::Settings::of(context);
    let plan = settings.plan(context).unwrap_or_default();
    if !plan.trim().is_empty() {
        parts.push(format!(
            "[orchex] {} before compaction:\n{}",
            settings.plans_file,
            text::clip(&plan, 6000)
        ));
    }
    parts.join("\n\n")
}
