//! Removes the state of sessions that ended without an event. The dispatcher removes that of the
//! session which is ending now.

use std::fs::{self, DirEntry};
use std::time::Duration;

use anyhow::Result;

use crate::hooks::context::Context;
use crate::hooks::session;
use crate::model::reply::Reply;

const ABANDONED_AFTER: Duration = Duration::from_secs(30 * 24 * 60 * 60);

pub fn run(context: &Context) -> Result<Reply> {
    let Ok(sessions) = fs::read_dir(context.project.state(session::FOLDER)) else {
        return Ok(Reply::default());
    };
    for session in sessions.flatten() {
        if idle_time(&session).is_some_and(|idle| idle > ABANDONED_AFTER) {
            _ = fs::remove_dir_all(session.path());
        }
    }
    Ok(Reply::default())
}

fn idle_time(session: &DirEntry) -> Option<Duration> {
    session.metadata().ok()?.modified().ok()?.elapsed().ok()
}
