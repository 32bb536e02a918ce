//! Deletes the days of the log that are past their retention.

use anyhow::Result;
use serde::Deserialize;

use crate::hooks::context::Context;
use crate::log;
use crate::model::reply::Reply;

#[derive(Default, Deserialize)]
struct Settings {
    retention_days: u32,
}

pub fn run(context: &Context) -> Result<Reply> {
    let days = context
        .resolved
        .config::<Settings>("cli-logging")
        .retention_days;
    for (_, path) in log::files(context.project)
        .iter()
        .filter(|(end, _)| days > 0 && *end <= log::days_ago(days))
    {
        crate::base::disk::if_present(std::fs::remove_file(path))?;
    }
    Ok(Reply::default())
}
