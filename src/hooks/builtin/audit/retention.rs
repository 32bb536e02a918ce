//! Deletes the days of the log that are past their retention.

use std::fs;

use anyhow::Result;
use serde::Deserialize;

use crate::base::disk;
use crate::hooks::context::Context;
use crate::log;
use crate::model::reply::Reply;

#[derive(Default, Deserialize)]
struct Settings {
    /// 0 keeps the log for ever.
    retention_days: u32,
}

pub fn run(context: &Context) -> Result<Reply> {
    let Settings { retention_days } = context.resolved.config(super::CLI_LOGGING);
    if retention_days == 0 {
        return Ok(Reply::default());
    }

    let kept_from = log::days_ago(retention_days);
    for day in log::files(context.project) {
        if day.end <= kept_from && day.is_ours() {
            disk::if_present(fs::remove_file(day.path))?;
        }
    }
    Ok(Reply::default())
}
