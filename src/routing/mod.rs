//! Which skill and agent suit a prompt, and which tool runs that agent.

pub mod advice;
pub mod delegate;
pub mod keywords;
pub mod outbound;
mod tool;
pub mod words;

use std::collections::BTreeMap;
use std::fmt;

use serde::de::{self, IgnoredAny, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};

use crate::base::lenient::{List, or_default};
use crate::clients::ClientId;
pub use tool::{Tool, clis};

pub const PACKAGE: &str = "agent-routing";
/// Set for a delegated CLI, so that its own hooks and agents do not hand the work on again.
pub const DELEGATED: &str = "ORCHEX_DELEGATED";

/// `cli-tools.yaml`.
#[derive(Default)]
pub struct Routes {
    /// The file has a section for each of `clis()`, under the client's name.
    clis: BTreeMap<ClientId, Cli>,
    pub agents: BTreeMap<String, Agent>,
}

/// `#[serde(flatten)]` would take other sections for clients, and lose the place of an error.
impl<'de> Deserialize<'de> for Routes {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        input.deserialize_map(RoutesVisitor)
    }
}

struct RoutesVisitor;

impl<'de> Visitor<'de> for RoutesVisitor {
    type Value = Routes;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("struct Routes")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut input: A) -> Result<Routes, A::Error> {
        let mut sections = BTreeMap::new();
        let mut agents = None;
        while let Some(key) = input.next_key::<String>()? {
            if key == "agents" {
                agents = Some(input.next_value()?);
            } else if let Some(client) = clis().find(|client| client.name() == key) {
                sections.insert(client, input.next_value()?);
            } else {
                input.next_value::<IgnoredAny>()?;
            }
        }

        if let Some(client) = clis().find(|client| !sections.contains_key(client)) {
            return Err(de::Error::missing_field(client.name()));
        }
        Ok(Routes {
            clis: sections,
            agents: agents.ok_or_else(|| de::Error::missing_field("agents"))?,
        })
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Cli {
    enabled: bool,
    #[serde(deserialize_with = "or_default")]
    model: String,
    sandbox: BTreeMap<String, String>,
    flags: List<String>,
    timeout: u32,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Agent {
    tool: Tool,
    sandbox: Option<String>,
    cli_model: Option<String>,
    flags: List<String>,
}

/// The tool that will run an agent, and why.
pub struct Route {
    pub tool: Tool,
    pub reason: String,
}

impl Routes {
    /// Why a client's CLI cannot be used, if it cannot.
    pub fn obstacle(&self, client: ClientId) -> Option<String> {
        let why = if !self.clis.get(&client).is_some_and(|cli| cli.enabled) {
            "is disabled"
        } else if which::which(client.name()).is_err() {
            "is not installed"
        } else {
            return None;
        };
        Some(format!("{} {why}", client.name()))
    }

    /// `chosen` overrides the config.
    pub fn route(&self, agent: &str, chosen: Option<Tool>) -> Route {
        let configured = self.agents.get(agent).map(|agent| agent.tool);
        let wanted = chosen.or(configured).unwrap_or_default();
        let reason = match wanted {
            Tool::Auto => format!("{agent} is routed to any CLI"),
            _ if chosen.is_some() => format!("{} was chosen for {agent}", wanted.name()),
            _ => format!("{agent} is routed to {}", wanted.name()),
        };
        let candidates = match wanted {
            Tool::ClaudeDirect => {
                return Route {
                    tool: wanted,
                    reason,
                };
            }
            Tool::Auto => clis().collect(),
            Tool::Cli(client) => vec![client],
        };

        let mut obstacles = Vec::new();
        for client in candidates {
            match self.obstacle(client) {
                Some(obstacle) => obstacles.push(obstacle),
                None if wanted == Tool::Auto => {
                    return Route {
                        tool: Tool::Cli(client),
                        reason: format!(
                            "{agent} is routed to {}, the first CLI that is available",
                            client.name()
                        ),
                    };
                }
                None => {
                    return Route {
                        tool: Tool::Cli(client),
                        reason,
                    };
                }
            }
        }
        let obstacles = obstacles.join(" and ");
        Route {
            tool: Tool::ClaudeDirect,
            reason: format!("{reason}, but {obstacles}, so it falls back to claude-direct"),
        }
    }
}

pub fn is_delegated() -> bool {
    std::env::var_os(DELEGATED).is_some()
}
