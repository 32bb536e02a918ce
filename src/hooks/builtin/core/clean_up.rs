//! Removes the state of sessions that ended without an event. The dispatcher removes that of the
//! session which is ending now.

use std::path::Path;
use std::time::Duration;

use anyhow::Result;

use crate::hooks::context::Context;
use crate::hooks::session;
use crate::model::reply::Reply;

const ABANDONED_AFTER: Duration = Duration::from_secs(30 * 24 * 60 * 60);

pub fn run(context: &Context) -> Result<Reply> {
    for folder in session::folders(context.project) {
        if idle_time(&folder).is_some_and(|idle| idle > ABANDONED_AFTER) {
            session::clear(&folder);
        }
    }
    Ok(Reply::default())
}

fn idle_time(folder: &Path) -> Option<Duration> {
    folder.metadata().ok()?.modified().ok()?.elapsed().ok()
}
