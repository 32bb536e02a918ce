//! orchex: a package manager for the harness around a coding agent. `docs/architecture.md` is the map.

mod author;
mod base;
mod catalog;
mod cli;
mod client;
mod config;
mod doctor;
mod guard;
mod hooks;
mod log;
mod project;
mod reconcile;
mod render;
mod report;
mod routing;
mod source;
mod workspace;

fn main() -> std::process::ExitCode {
    cli::main()
}
