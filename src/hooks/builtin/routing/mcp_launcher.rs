//! Says so when the cocoindex server cannot start; the client would only list it as failed.
//!
//! It says so once in a checkout. After that, `doctor` does.

use std::fs::File;
use std::io::ErrorKind;

use anyhow::Result;
use serde::Deserialize;

use crate::base::{disk, text};
use crate::hooks::context::Context;
use crate::model::reply::Reply;

#[derive(Default, Deserialize)]
struct Settings {
    enabled: bool,
    command: String,
}

pub fn run(context: &Context) -> Result<Reply> {
    let Settings { enabled, command } = context.resolved.config("cocoindex");
    if !enabled || which::which(&command).is_ok() || !is_news(context, &command) {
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

/// True the first time, and where the note of that time cannot be written.
fn is_news(context: &Context, command: &str) -> bool {
    let folder = context.project.state("notices");
    let note = folder.join(format!("missing-{}", text::hash(command.as_bytes())));
    match disk::in_private_folder(&folder, || File::create_new(&note)) {
        Ok(_) => true,
        Err(error) => error.kind() != ErrorKind::AlreadyExists,
    }
}
