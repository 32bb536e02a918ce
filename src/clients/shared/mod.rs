//! Conventions that several clients follow. A client's module picks the ones that it does.

pub mod agents;
pub mod hook_entries;
pub mod hook_io;
pub mod imports;
pub mod patch;
pub mod permissions;
pub mod rules_block;
pub mod skills;
mod text_link;

use anyhow::Result;
use serde_json::Value;

use super::{Fate, RenderEnv};
use crate::base::{json, placeholder, yaml};
use crate::model::document::Document;
use crate::model::item::{Body, Item, Setting};
use crate::model::server::Server;

/// Letters, digits, `_` and `-`, which every client takes in a name.
pub fn plain_name(name: &str) -> String {
    name.replace(|c: char| !c.is_ascii_alphanumeric() && c != '_', "-")
}

/// A document with `head` as its frontmatter.
pub fn markdown(head: &Value, body: &str) -> Result<String> {
    Ok(["---\n", &yaml::to_string(head)?, "---\n\n", body, "\n"].concat())
}

/// A command need not have one, and the other clients ask for it.
pub fn description_or(command: &Document, name: &str) -> String {
    let stated = command.field("description");
    stated.map_or_else(|| name.to_owned(), json::plain)
}

/// The server and the tool in `mcp__SERVER__TOOL`. For `mcp__SERVER`, the tool is `*`.
pub fn server_and_tool(name: &str) -> Option<(&str, &str)> {
    let rest = name.strip_prefix("mcp__")?;
    Some(rest.split_once("__").unwrap_or((rest, "*")))
}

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

/// The keys of a server that are not Claude Code's alone, in their usual spelling.
pub fn common_keys(server: &Server) -> Server {
    let mut common = server.clone();
    common.extra.clear();
    if common.kind.as_deref() == Some("streamable-http") {
        common.kind = Some("http".into());
    }
    common
}

/// The definition with each `${NAME}` as this client spells it. A default is lost on the way.
pub fn with_variables(definition: &Value, spelling: impl Fn(&str) -> String) -> Value {
    placeholder::map_texts(definition, &mut |text| {
        let mut pieces = text.split("${");
        let mut spelt = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            match piece.split_once('}') {
                Some((inner, after)) => {
                    spelt.extend([&spelling(inner.split(":-").next().unwrap_or(inner)), after]);
                }
                None => spelt.extend(["${", piece]),
            }
        }
        spelt
    })
}

/// What a server loses by `with_variables`, and in any client but Claude Code.
pub fn fate_without_defaults(server: &Server) -> Fate {
    let mut losses = server_losses(server);
    if serde_json::json!(server).to_string().contains(":-") {
        losses.push("a variable cannot have a default there");
    }
    Fate::with_losses(&losses, false)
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
