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

pub fn sentence(outbound: &Outbound) -> String {
    let count = text::count(outbound.agents.len(), "agent");
    let tool = outbound.tool.name();
    let agents = outbound.agents.join(", ");
    if outbound.installed {
        format!("{count} will send work to {tool}: {agents}.")
    } else {
        format!("{count} would send work to {tool} if it were installed: {agents}.")
    }
}
