//! Says which agents send work to Codex or Gemini, for `setup` and `status`.

use crate::base::text;
use crate::clients::DeliveryKind;
use crate::render::Desired;
use crate::resolve::Resolved;
use crate::routing::outbound::Outbound;
use crate::routing::{PACKAGE, Routes};

pub fn of(resolved: &Resolved, desired: &Desired) -> Vec<Outbound> {
    // It is a hook of that package that tells an agent its route.
    if !desired.packages.contains_key(PACKAGE) || desired.disabled.contains(PACKAGE) {
        return Vec::new();
    }
    let deliveries = desired.deliveries.iter();
    let agents = deliveries.filter(|one| one.kind == DeliveryKind::Agent);
    let agents: Vec<&str> = agents.map(|one| one.name.as_str()).collect();
    resolved.config::<Routes>(PACKAGE).outbound(&agents)
}

/// A line for each CLI that is installed, and one short line for all the others.
pub fn sentences(all: &[Outbound]) -> Vec<String> {
    let way_out = |tool: &str| format!("`orchex config set {PACKAGE} {tool}.enabled false`");
    let mut lines = Vec::new();
    let mut absent = Vec::new();
    for outbound in all {
        let tool = outbound.tool.name();
        if outbound.installed {
            let count = text::count(outbound.agents.len(), "agent");
            let agents = outbound.agents.join(", ");
            lines.push(format!(
                "{count} will send work to {tool}: {agents}. To stop that, run {}.",
                way_out(tool)
            ));
        } else {
            absent.push(tool);
        }
    }
    if !absent.is_empty() {
        let ways: Vec<String> = absent.iter().map(|tool| way_out(tool)).collect();
        lines.push(format!(
            "Agents would send work to {} if installed; to opt out, {}.",
            absent.join(" or "),
            ways.join(" and ")
        ));
    }
    lines
}
