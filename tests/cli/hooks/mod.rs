//! The hook runtime and the hooks of `core` and `quality-gates`, through the real binary with a
//! real client's payloads.

mod bad_input;
#[cfg(unix)]
mod briefing;
#[cfg(unix)]
mod commands;
#[cfg(unix)]
mod day;
#[cfg(unix)]
mod lint_on_save;
#[cfg(unix)]
mod noise;
mod places;
mod plans;
mod reminders;
#[cfg(unix)]
mod script_hooks;
#[cfg(unix)]
mod single_hooks;
mod subagents;
mod tampering;
mod test_results;

use serde_json::Value;

use crate::support::Sandbox;

fn with(package: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.orchex(&format!("install {package}")).ok();
    sandbox
}

/// A project with one package, `team`, from a folder catalog.
fn with_team(manifest: Value, files: &[(&str, &str)]) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.package("team", manifest, files);
    sandbox.orchex("setup all --source ../catalog").ok();
    sandbox
}
