//! Removes the state of sessions that never said goodbye. The dispatcher removes that of the one now ending.

use std::fs;
use std::time::Duration;

use anyhow::Result;

use crate::hooks::context::Context;
use crate::hooks::session;
use crate::model::reply::Reply;

const ABANDONED_AFTER: Duration = Duration::from_secs(30 * 24 * 60 * 60);

pub fn run(context: &Context) -> Result<Reply> {
    for entry in fs::read_dir(context.project.state(session::FOLDER))
        .into_iter()
        .flatten()
        .flatten()
    {
        let idle = entry
            .metadata()
            .and_then(|meta| meta.modified())
            .ok()
            .and_then(|time| time.elapsed().ok());
        if idle.is_some_and(|idle| idle > ABANDONED_AFTER) {
            _ = fs::remove_dir_all(entry.path());
        }
    }
    Ok(Reply::default())
}
