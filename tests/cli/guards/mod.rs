//! Package `guardrails`, through the real binary.
//! Commands under test are strings for the guard, and are never run.

mod advice;
mod bad_input;
mod checks;
mod commands;
mod config;
mod files;
mod links;
mod own_guards;
mod project;
mod questions;
#[cfg(unix)]
mod snapshots;
