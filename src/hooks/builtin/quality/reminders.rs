//! Suggests a test run, and a review, once enough code has changed since the last one.

use anyhow::Result;

use super::{Settings, is_code};
use crate::base::text;
use crate::hooks::context::Context;
use crate::hooks::journal::{self, Milestone};
use crate::model::reply::Reply;

struct Reminder {
    milestone: Milestone,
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

    let settings = Settings::of(context);
    let reminders = [
        Reminder {
            milestone: Milestone::Tested,
            file_threshold: settings.test_file_threshold,
            line_threshold: settings.test_line_threshold,
            advice: "passing test run. Run the tests before you go on",
        },
        Reminder {
            milestone: Milestone::Reviewed,
            file_threshold: settings.review_file_threshold,
            line_threshold: settings.review_line_threshold,
            advice: "review. At the next good point, use the `review` skill",
        },
    ];
    Ok(reminders.iter().map(|one| remind(context, one)).collect())
}

/// A reminder is given once, until its milestone is reached again.
fn remind(context: &Context, reminder: &Reminder) -> Reply {
    let edits = context.journal().since(reminder.milestone, is_code);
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
    context.hint_once(&format!("{} {}", reminder.milestone, edits.start), hint)
}

fn reaches(count: usize, threshold: usize) -> bool {
    threshold > 0 && count >= threshold
}
