//! The committed config of `agent-routing` decides the `model:` of the agents that orchex owns.

use std::collections::BTreeMap;

use anyhow::Result;

use crate::resolve::Resolved;
use crate::routing::PACKAGE;

pub struct Models {
    default: Option<String>,
    by_agent: BTreeMap<String, String>,
}

impl Models {
    /// A value that is no text is passed over here; the config's own check reports it.
    pub fn of(resolved: &Resolved) -> Result<Self> {
        let config = match resolved.package(PACKAGE) {
            Some(package) => resolved.committed_config(package)?.merged(),
            None => resolved
                .intent
                .config
                .get(PACKAGE)
                .cloned()
                .unwrap_or_default(),
        };
        let default = config["subagent"]["default_model"]
            .as_str()
            .filter(|model| *model != "inherit");
        let agents = config["agents"].as_object().into_iter().flatten();
        let by_agent = agents
            .filter_map(|(name, agent)| Some((name.clone(), agent["model"].as_str()?.into())));
        Ok(Self {
            default: default.map(str::to_owned),
            by_agent: by_agent.collect(),
        })
    }

    /// `None` leaves the agent as its source has it.
    pub fn of_agent(&self, name: &str) -> Option<&str> {
        let model = self.by_agent.get(name).or(self.default.as_ref())?;
        if model.is_empty() { None } else { Some(model) }
    }
}
