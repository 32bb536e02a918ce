//! The event log and `orchex report`, through the real binary.

mod events;
#[cfg(unix)]
mod files;
mod formats;
mod kpi;
mod secrets;
mod usage;
