//! Suggests a test run, and a review, once enough code has changed since the last one.

use anyhow::Result;

use super::{Settings, is_code};
use crate::base::text;
use crate::hooks::context::Context;
use crate::model::reply::Reply;

pub fn run(context: &Context) -> Result<Reply> {
    if context
        .event
        .finished_agent()
        .is_some_and(|(agent, _)| agent.ends_with("reviewer"))
    {
        context.session.note_milestone("reviewed");
    }
    if !context.edited().is_some_and(|file| is_code(file)) {
        return Ok(Reply::default());
    }
    let settings = Settings::of(context);
    let reminders = [
        (
            "tested",
            settings.test_file_threshold,
            settings.test_line_threshold,
            "passing test run. Run the tests before you go on",
        ),
        (
            "reviewed",
            settings.review_file_threshold,
            settings.review_line_threshold,
            "review. At the next good point, use the `review` skill",
        ),
    ];
    let replies = reminders
        .into_iter()
        .filter_map(|(milestone, files, lines, advice)| {
            let stretch = context.journal().since(milestone, is_code);
            let is_due =
                (1..=stretch.files.len()).contains(&files) || (1..=stretch.lines).contains(&lines);
            let (files, lines) = (
                text::count(stretch.files.len(), "code file"),
                text::count(stretch.lines, "line"),
            );
            is_due.then(|| {
                context.hint_once(
                    &format!("{milestone} {}", stretch.id),
                    format!("[orchex] {lines} written in {files} without a {advice}."),
                )
            })
        });
    Ok(replies.collect())
}
