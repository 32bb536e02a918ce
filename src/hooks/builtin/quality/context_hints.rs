//! Advice against calls that fill the context for little gain, each given once.

use anyhow::Result;

use super::Settings;
use crate::base::disk::TEXT_LIMIT;
use crate::hooks::context::Context;
use crate::model::reply::Reply;

pub fn run(context: &Context) -> Result<Reply> {
    let (event, input) = (context.event, &context.event.payload["tool_input"]);
    let key = format!("context {}", event.tool());
    let hint = match event.tool() {
        _ if context.session.has_come_up(&key) => None,
        "Read" if input["limit"].is_null() && input["offset"].is_null() => {
            let threshold = Settings::of(context).read_line_threshold;
            let text = event
                .file()
                .and_then(|file| context.resolved.reader.blob(&file, TEXT_LIMIT).ok()?);
            let lines = text
                .and_then(|blob| Some(str::from_utf8(&blob.bytes).ok()?.lines().count()))
                .unwrap_or(0);
            (threshold > 0 && lines > threshold)
                .then(|| format!("This file has {lines} lines. Search first, then read with `offset` and `limit`."))
        }
        "Grep" if input["output_mode"] == "content" && input["head_limit"].is_null() => {
            Some("Give a content search a `head_limit`, or list the matching files first.".into())
        }
        "Bash" => match context.commands() {
            [only]
                if only.outputs.is_empty()
                    && only.stdin.is_empty()
                    && matches!(
                        only.program(),
                        "cat" | "head" | "tail" | "find" | "grep" | "rg"
                    ) =>
            {
                Some(format!(
                    "Where you have tools for reading and searching, prefer them to `{}`: they bound their output.",
                    only.program()
                ))
            }
            _ => None,
        },
        _ => None,
    };
    Ok(hint
        .map(|hint| context.hint_once(&key, format!("[orchex] {hint}")))
        .unwrap_or_default())
}
