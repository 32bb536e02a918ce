//! The user's own folders.
//!
//! Windows also knows them by the account. Its variables come first here, as they do for the
//! clients, and so that a run can be given another home.

use std::env;
use std::path::PathBuf;

pub fn home() -> Option<PathBuf> {
    env::home_dir()
}

pub fn cache() -> Option<PathBuf> {
    local_on_windows().or_else(dirs::cache_dir)
}

pub fn data() -> Option<PathBuf> {
    local_on_windows().or_else(dirs::data_local_dir)
}

pub fn state() -> Option<PathBuf> {
    dirs::state_dir().or_else(data)
}

fn local_on_windows() -> Option<PathBuf> {
    if cfg!(windows) {
        env::var_os("LOCALAPPDATA").map(PathBuf::from)
    } else {
        None
    }
}
