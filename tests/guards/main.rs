//! Package `guardrails`, through the real binary. Commands under test are strings for the guard, and are never run.

#[path = "../support/mod.rs"]
mod support;

mod advice;
mod bad_input;
mod checks;
mod client;
mod commands;
mod config;
mod files;
mod links;
mod own_guards;
