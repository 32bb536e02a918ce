//! Conventions that several clients follow. A client's module picks the ones that it does.

pub mod hook_entries;
pub mod hook_io;
pub mod imports;
pub mod patch;
pub mod rules_block;
pub mod skills;
mod text_link;

use super::{Fate, RenderEnv};
use crate::model::document::Agent;
use crate::model::item::{Body, Item, Setting};

use crate::model::server::Server;

pub const UNUSABLE_AGENT: &str =
    "it needs valid frontmatter with a description, and for Gemini a name of a-z, 0-9, - and _";

/// The servers that this client is to get.
pub fn servers<'a>(items: &'a [Item], env: &RenderEnv) -> Vec<(&'a Item, &'a Server)> {
    let mut servers = Vec::new();
    for item in items {
        if let Body::Server(server) = &item.body
            && !server.off_for.iter().any(|name| name == env.client.name())
        {
            servers.push((item, &server.definition));
        }
    }
    servers
}

/// What a server loses in any client but Claude Code.
pub fn server_losses(server: &Server) -> Vec<&'static str> {
    let mut losses = Vec::new();
    if !server.extra.is_empty() {
        losses.push("keys that only Claude Code knows are left out");
    }
    if serde_json::json!(server).to_string().contains("${CLAUDE_") {
        losses.push("it uses a `${CLAUDE_…}` variable, which Claude Code sets");
    }
    losses
}

/// What an agent loses in any client but Claude Code.
pub fn agent_losses(agent: &Agent) -> Vec<&'static str> {
    let mut losses = Vec::new();
    if agent.model().is_some() {
        losses.push("its `model` is Claude's, so the client's own is used");
    }
    if agent.has_mode_or_hooks() {
        losses.push("its `permissionMode` and `hooks` are not carried");
    }
    losses
}

/// The fate of a setting in a client that has nothing like it.
pub fn setting_dropped(setting: &Setting) -> Fate {
    let keys = setting.keys();
    let is_grant = keys
        .iter()
        .any(|key| key.starts_with("allow") || key == "additionalDirectories");
    let reason = if keys.first().is_some_and(|key| key == "hooks") {
        "a hook that is written for Claude Code's settings is not translated"
    } else if is_grant {
        "the client's own approval settings apply instead"
    } else if setting.is_backed_by_hook {
        "the client has no such rule, so it holds only while orchex's hooks run"
    } else {
        "the client has no such rule; write a guard for it"
    };
    Fate::Dropped {
        reason: reason.into(),
        widens_access: !is_grant,
    }
}
