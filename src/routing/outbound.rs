//! Which agents hand their work to another vendor's CLI.

use serde::Serialize;

use super::{Routes, Tool, clis};
use crate::clients::ClientId;

#[derive(Serialize)]
pub struct Outbound {
    pub tool: ClientId,
    /// Until its CLI is installed, the agents do the work themselves.
    pub installed: bool,
    pub agents: Vec<String>,
}

impl Routes {
    /// Those of `agents` that send work out, or will once a CLI is installed.
    pub fn outbound(&self, agents: &[&str]) -> Vec<Outbound> {
        let mut all = Vec::new();
        for tool in clis() {
            let sending = agents
                .iter()
                .filter(|agent| self.destination(agent) == Some(tool));
            let mut agents: Vec<String> = sending.map(ToString::to_string).collect();
            agents.sort();
            agents.dedup();
            if !agents.is_empty() {
                all.push(Outbound {
                    tool,
                    installed: self.obstacle(tool).is_none(),
                    agents,
                });
            }
        }
        all
    }

    fn destination(&self, agent: &str) -> Option<ClientId> {
        if let Tool::Cli(client) = self.route(agent, None).tool {
            return Some(client);
        }
        let wanted = self.agents.get(agent)?.tool;
        clis().find(|client| {
            (wanted == Tool::Auto || wanted == Tool::Cli(*client))
                && self.clis.get(client).is_some_and(|cli| cli.enabled)
        })
    }
}
