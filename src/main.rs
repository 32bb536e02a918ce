//! orchex: a package manager for the harness around a coding agent. `docs/architecture.md` is the map.

mod base;
mod catalog;
mod cli;
mod client;
mod config;
mod guard;
mod hooks;
mod project;
mod reconcile;
mod render;
mod routing;
mod source;
mod workspace;

fn main() -> std::process::ExitCode {
    cli::main()
}
