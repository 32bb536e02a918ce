//! Takes a snapshot before compaction, and gives it back afterwards.

use anyhow::Result;

use super::{shared_context, task_state};
use crate::base::text;
use crate::hooks::context::Context;
use crate::model::reply::Reply;

const SNAPSHOT: &str = "snapshot.md";

pub fn run(context: &Context) -> Result<Reply> {
    if context.event.name != "PreCompact" {
        return Ok(context
            .session
            .get(SNAPSHOT)
            .filter(|snapshot| !snapshot.is_empty())
            .map(Reply::context)
            .unwrap_or_default());
    }
    let settings = task_state::Settings::of(context);
    // task-state reports a plan that cannot be read; the rest is still worth keeping.
    let plan = settings
        .plan(context)
        .ok()
        .filter(|plan| !plan.trim().is_empty());
    let plan = plan.map(|plan| {
        format!(
            "[orchex] {} before compaction:\n{}",
            settings.plans_file,
            text::clip(&plan, 6000)
        )
    });
    context.session.put(
        SNAPSHOT,
        &shared_context::working_context(context)
            .into_iter()
            .chain(plan)
            .collect::<Vec<_>>()
            .join("\n\n"),
    );
    Ok(Reply::default())
}
