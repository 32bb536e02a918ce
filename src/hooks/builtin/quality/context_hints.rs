//! Advice against calls that fill the context for little gain, each given once.
//!
//! A subagent gets none: its context ends with its task.

use anyhow::Result;

use super::Settings;
use crate::base::disk::TEXT_LIMIT;
use crate::hooks::context::Context;
use crate::model::reply::Reply;

pub fn run(context: &Context) -> Result<Reply> {
    let key = format!("context {}", context.event.tool);
    if !context.event.agent_id.is_empty() || context.session.has_come_up(&key) {
        return Ok(Reply::default());
    }
    Ok(match hint(context) {
        Some(hint) => context.hint_once(&key, format!("[orchex] {hint}")),
        None => Reply::default(),
    })
}

fn hint(context: &Context) -> Option<String> {
    let event = context.event;
    if event.reads_whole_file() {
        long_file_hint(context)
    } else if event.is_unbounded_search() {
        Some("Give a content search a `head_limit`, or list the matching files first.".into())
    } else {
        None
    }
}

fn long_file_hint(context: &Context) -> Option<String> {
    let threshold = Settings::of(context).read_line_threshold;
    let file = context.event.file()?;
    let blob = context.resolved.reader.blob(&file, TEXT_LIMIT).ok()??;
    // A file that is not UTF-8, such as an image, has no lines to count.
    let lines = str::from_utf8(&blob.bytes).ok()?.lines().count();
    if threshold == 0 || lines <= threshold {
        return None;
    }
    Some(format!(
        "This file has {lines} lines. Where you need only a part, read with `offset` and `limit`."
    ))
}
