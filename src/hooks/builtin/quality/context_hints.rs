//! Advice against calls that fill the context for little gain, each given once.

use anyhow::Result;

use super::Settings;
use crate::base::disk::TEXT_LIMIT;
use crate::guard::shell::Simple;
use crate::hooks::context::Context;
use crate::model::reply::Reply;
use crate::model::tool_name::ToolName;

const READING_PROGRAMS: [&str; 6] = ["cat", "head", "tail", "find", "grep", "rg"];

pub fn run(context: &Context) -> Result<Reply> {
    let key = format!("context {}", context.event.tool);
    if context.session.has_come_up(&key) {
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
    } else if event.tool == ToolName::Bash {
        shell_hint(context.commands())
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
        "This file has {lines} lines. Search first, then read with `offset` and `limit`."
    ))
}

/// Only a lone command that prints to the model could have been a tool call instead.
fn shell_hint(commands: &[Simple]) -> Option<String> {
    let [only] = commands else {
        return None;
    };
    let program = only.program();
    if !READING_PROGRAMS.contains(&program) || !only.outputs.is_empty() || !only.stdin.is_empty() {
        return None;
    }
    Some(format!(
        "Where you have tools for reading and searching, prefer them to `{program}`: \
         they bound their output."
    ))
}
