//! How firmly something is stopped.

use serde::Deserialize;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    #[default]
    #[serde(alias = "block", alias = "on", alias = "true")]
    Deny,
    Ask,
    #[serde(alias = "allow", alias = "false")]
    Off,
}

impl Level {
    pub fn name(self) -> &'static str {
        match self {
            Self::Deny => "deny",
            Self::Ask => "ask",
            Self::Off => "off",
        }
    }
}
