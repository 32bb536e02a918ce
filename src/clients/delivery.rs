//! What became of each item on each client.

use serde::Serialize;

use super::ClientId;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Fate {
    Delivered,
    Degraded,
    Dropped,
}

/// What became of one thing on one target.
#[derive(Serialize)]
pub struct Delivery {
    pub target: ClientId,
    pub kind: &'static str,
    pub name: String,
    pub state: Fate,
    pub reason: String,
    /// The agent may do more there than under Claude Code.
    pub widens_access: bool,
}
