//! Suggests a test run, and a review, once enough code has changed since the last one.
//!
//! Only the main conversation is reminded: a subagent may have no shell, and cannot start reviewers.

use anyhow::Result;

use super::{Settings, is_code};
use crate::base::text;
use crate::hooks::context::Context;
use crate::hooks::journal::{self, Milestone};
use crate::model::reply::Reply;

struct Reminder {
    /// The edits after this count.
    since: Milestone,
    /// The reminder is given once, until this is reached again.
    settled_by: Milestone,
    file_threshold: usize,
    line_threshold: usize,
    /// Follows the words "written without a".
    advice: &'static str,
}

pub fn run(context: &Context) -> Result<Reply> {
    if let Some((agent, _)) = context.event.finished_agent()
        && agent.ends_with("reviewer")
    {
        journal::note_milestone(&context.session, Milestone::Reviewed);
    }
    if !context.edited().is_some_and(|file| is_code(file)) {
        return Ok(Reply::default());
    }

    // Opening the journal records the edit, which counts whoever made it.
    context.journal();
    if !context.event.agent_id.is_empty() {
        return Ok(Reply::default());
    }

    let settings = Settings::of(context);
    let reminders = [
        Reminder {
            since: Milestone::Tried,
            settled_by: Milestone::Tested,
            file_threshold: settings.test_file_threshold,
            line_threshold: settings.test_line_threshold,
            advice: "test run. Run the tests before you go on",
        },
        Reminder {
            since: Milestone::Reviewed,
            settled_by: Milestone::Reviewed,
            file_threshold: settings.review_file_threshold,
            line_threshold: settings.review_line_threshold,
            advice: "review. At the next good point, use the `review` skill",
        },
    ];
    Ok(reminders.iter().map(|one| remind(context, one)).collect())
}

fn remind(context: &Context, reminder: &Reminder) -> Reply {
    let edits = context.journal().since(reminder.since, is_code);
    let is_due = reaches(edits.files.len(), reminder.file_threshold)
        || reaches(edits.lines, reminder.line_threshold);
    if !is_due {
        return Reply::default();
    }

    let hint = format!(
        "[orchex] {} written in {} without a {}.",
        text::count(edits.lines, "line"),
        text::count(edits.files.len(), "code file"),
        reminder.advice
    );
    let round = context.journal().start_of(reminder.settled_by);
    context.hint_once(&format!("{} {round}", reminder.settled_by), hint)
}

fn reaches(count: usize, threshold: usize) -> bool {
    threshold > 0 && count >= threshold
}
