//! Which agent suits a prompt, and which tool runs that agent.

pub mod delegate;
pub mod keywords;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::base::lenient::{List, or_default};

pub const PACKAGE: &str = "agent-routing";
/// Set for a delegated CLI, so that its own hooks and agents do not hand the work on again.
pub const DELEGATED: &str = "ORCHEX_DELEGATED";

#[derive(Clone, Copy, Default, PartialEq, Deserialize, Serialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Tool {
    Codex,
    Gemini,
    #[default]
    #[value(skip)]
    ClaudeDirect,
    #[value(skip)]
    Auto,
}

impl Tool {
    /// The programs that work can be handed to, in the order in which `Auto` tries them.
    pub const CLIS: [Self; 2] = [Self::Codex, Self::Gemini];

    pub fn name(self) -> &'static str {
        match self {
            Self::Codex => "codex",
            Self::Gemini => "gemini",
            Self::ClaudeDirect => "claude-direct",
            Self::Auto => "auto",
        }
    }
}

/// `cli-tools.yaml`.
#[derive(Default, Deserialize)]
pub struct Routes {
    codex: Cli,
    gemini: Cli,
    pub agents: BTreeMap<String, Agent>,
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
    fn cli(&self, tool: Tool) -> &Cli {
        if tool == Tool::Gemini {
            &self.gemini
        } else {
            &self.codex
        }
    }

    /// Why Codex or Gemini cannot be used, if it cannot.
    pub fn obstacle(&self, tool: Tool) -> Option<String> {
        let why = if !self.cli(tool).enabled {
            "is disabled"
        } else if which::which(tool.name()).is_err() {
            "is not installed"
        } else {
            return None;
        };
        Some(format!("{} {why}", tool.name()))
    }

    /// `chosen` overrides the config.
    pub fn route(&self, agent: &str, chosen: Option<Tool>) -> Route {
        let configured = self.agents.get(agent).map(|agent| agent.tool);
        let wanted = chosen.or(configured).unwrap_or_default();
        let reason = format!("{agent} is routed to {}", wanted.name());
        let candidates: &[Tool] = match wanted {
            Tool::ClaudeDirect => {
                return Route {
                    tool: wanted,
                    reason,
                };
            }
            Tool::Auto => &Tool::CLIS,
            Tool::Codex | Tool::Gemini => &[wanted],
        };

        let mut obstacles = Vec::new();
        for &tool in candidates {
            match self.obstacle(tool) {
                Some(obstacle) => obstacles.push(obstacle),
                None => return Route { tool, reason },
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
