//! A scratch git project in which the real binary runs, and the checks on what it does.
//!
//! Paths are relative to the project. `../catalog` is the folder catalog, and `../home` is the
//! home folder.

mod client;
pub mod log;
pub mod remotes;
mod run;
mod sandbox;
pub mod team;

pub use run::{Run, decision};
pub use sandbox::{BINARY, Sandbox, Snapshot, assert_same};

pub const INTENT: &str = ".claude/orchestra.json";
pub const LOCK: &str = ".claude/orchestra.lock";
pub const SETTINGS: &str = ".claude/settings.json";
