//! orchex: a package manager for the harness around a coding agent.
//!
//! `docs/architecture.md` is the map.

mod audit;
mod author;
mod base;
mod catalog;
mod cli;
mod clients;
mod doctor;
mod guard;
mod hooks;
mod log;
mod model;
mod ops;
mod project;
mod reconcile;
mod render;
mod report;
mod resolve;
mod routing;
#[cfg(test)]
mod schemas;
mod snapshot;
mod source;

/// Threads wait for each other in musl's own, and a large `check` would take four times as long.
#[cfg(target_env = "musl")]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    cli::main()
}
