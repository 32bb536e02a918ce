//! Says so when the cocoindex server cannot start; the client would only list it as failed.

use anyhow::Result;
use serde::Deserialize;

use crate::hooks::context::Context;
use crate::model::reply::Reply;

#[derive(Default, Deserialize)]
struct Settings {
    enabled: bool,
    command: String,
}

pub fn run(context: &Context) -> Result<Reply> {
    let Settings { enabled, command } = context.resolved.config("cocoindex");
    if !enabled || which::which(&command).is_ok() {
        return Ok(Reply::default());
    }
    let how = if command == "uvx" {
        "Install uv, which provides it"
    } else {
        "Install it"
    };
    Ok(Reply::notice(format!(
        "orchex: semantic search is off, because `{command}` is not on PATH. \
         {how}, or run `orchex uninstall cocoindex`."
    )))
}
