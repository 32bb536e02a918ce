//! The event log and `orchex report`, through the real binary.
#![cfg(unix)]

#[path = "../support/mod.rs"]
mod support;

mod events;
mod files;
mod formats;
mod kpi;
mod project;
mod secrets;
mod usage;
