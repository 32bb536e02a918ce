//! `orchex doctor`, through the real binary.

mod bad_input;
mod cases;
mod findings;
mod near_misses;
mod own_state;
mod repairs;
mod soft_rules;

use serde_json::Value;

use crate::support::{SETTINGS, Sandbox};

fn project(files: &[(&str, impl AsRef<str>)]) -> Sandbox {
    let sandbox = Sandbox::new();
    for (path, text) in files {
        sandbox.write(path, text.as_ref());
    }
    sandbox
}

fn findings(sandbox: &Sandbox) -> Vec<Value> {
    sandbox.orchex("doctor --json").json()["findings"]
        .as_array()
        .unwrap()
        .clone()
}

/// Sorted, between spaces.
fn ids(findings: &[Value]) -> String {
    let mut ids: Vec<_> = findings
        .iter()
        .map(|finding| finding["id"].as_str().unwrap())
        .collect();
    ids.sort_unstable();
    ids.join(" ")
}
