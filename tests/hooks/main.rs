//! The hook runtime and the hooks of `core` and `quality-gates`, through the real binary with a real client's payloads.
#![cfg(unix)]

#[path = "../support/mod.rs"]
mod support;

mod bad_input;
mod client;
mod commands;
mod lint_on_save;
mod plans;
mod reminders;
mod script_hooks;
mod subagents;
mod tampering;
mod test_results;
