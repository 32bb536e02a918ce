//! The event log and `orchex report`, through the real binary.

mod events;
mod failures;
#[cfg(unix)]
mod files;
mod formats;
mod hints;
mod kpi;
mod secrets;
mod usage;
