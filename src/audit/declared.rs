//! The hooks, servers, grants and plugins that one file of a client declares.

use serde_json::Value;

use super::files::Config;
use super::inventory::{Entry, Inventory, Origin, Source, SourceKind};
use super::subject::Subject;
use crate::base::diagnostic::Location;
use crate::base::{frontmatter, json};
use crate::clients::claude::MCP_FILE;
use crate::model::hook_call;
use crate::source::spec;

/// Each client has its own name for the same map.
pub const SERVER_KEYS: [&str; 5] = ["mcpServers", "mcp_servers", "mcp-servers", "servers", "mcp"];
/// Settings whose value is a command that the client starts.
const COMMAND_KEYS: [&str; 13] = [
    "statusLine.command",
    "subagentStatusLine.command",
    "fileSuggestion.command",
    "apiKeyHelper",
    "awsAuthRefresh",
    "awsCredentialExport",
    "gcpAuthRefresh",
    "otelHeadersHelper",
    "proxyAuthHelper",
    "notify",
    "tools.discoveryCommand",
    "tools.callCommand",
    "mcp.serverCommand",
];
/// Settings that let the agent do more without asking.
const GRANT_KEYS: [&str; 18] = [
    "permissions.allow",
    "permissions.additionalDirectories",
    "permissions.defaultMode",
    "enableAllProjectMcpServers",
    "enabledMcpjsonServers",
    "sandbox.autoAllowBashIfSandboxed",
    "sandbox.allowUnsandboxedCommands",
    "sandbox.excludedCommands",
    "sandbox.filesystem.allowWrite",
    "sandbox.network.allowedDomains",
    "allowed-tools",
    "permissionMode",
    "approval_policy",
    "sandbox_mode",
    "sandbox_workspace_write",
    "tools.allowed",
    "general.defaultApprovalMode",
    "context.includeDirectories",
];
/// OpenCode keeps what it allows and what it restricts in this one map.
const PERMISSION_MAP: &str = "permission";
/// What a hook does, by its type.
const ACTION_KEYS: [&str; 8] = [
    "command",
    "args",
    "bash",
    "powershell",
    "url",
    "prompt",
    "server",
    "tool",
];
const LAUNCH_KEYS: [&str; 6] = [
    "command",
    "args",
    "url",
    "httpUrl",
    "serverUrl",
    "headersHelper",
];
const SECRET_MAPS: [&str; 4] = ["env", "environment", "headers", "http_headers"];
/// How a skill or a command runs a line of shell while it is loaded.
const SHELL_SIGNS: [&str; 3] = ["!`", "```!", "!{"];
/// Claude Code knows this marketplace without being told.
const OFFICIAL_MARKETPLACE: &str = "claude-plugins-official";

pub struct Declared<'a> {
    pub subject: &'a Subject,
    pub config: &'a Config,
}

impl Declared<'_> {
    pub fn add_to(&self, inventory: &mut Inventory) {
        self.add_hooks(&mut inventory.hooks);
        self.add_servers(&mut inventory.mcp_servers);
        self.add_grants(&mut inventory.grants);
        self.add_inline_shell(&mut inventory.scripts);
        self.add_plugins(inventory);
    }

    /// `entry` is the value that orchex would have written as a whole.
    fn origin(&self, keys: &[&str], entry: &Value) -> Origin {
        let location = self.config.location(keys);
        let origin = self.subject.origin(location.clone(), &json::hash(entry));
        match origin.source {
            Some(_) => origin,
            None => self.origin_of_file(location),
        }
    }

    fn origin_of_file(&self, location: Location) -> Origin {
        self.subject.origin(location, &self.config.hash)
    }

    fn add_hooks(&self, hooks: &mut Vec<Entry>) {
        for (event, groups) in members(&self.config.value["hooks"]) {
            for (index, group) in items(groups).iter().enumerate() {
                let index = index.to_string();
                let name = match group["matcher"].as_str() {
                    None | Some("") => event.clone(),
                    Some(matcher) => format!("{event}({matcher})"),
                };
                // Some clients have no groups.
                let handlers = items(group.get("hooks").unwrap_or(group));
                for (inner, handler) in handlers.iter().enumerate() {
                    let keys = ["hooks", event, &index, "hooks", &inner.to_string()];
                    let origin = self.origin(&keys, group);
                    let action = words(handler, &ACTION_KEYS);
                    // The hooks behind orchex's own entries are listed by their packages.
                    let is_dispatcher = origin.source.is_some() && hook_call::is_ours(&action);
                    if !action.is_empty() && !is_dispatcher {
                        hooks.push(Entry::new(&name, &action, origin));
                    }
                }
            }
        }
        for name in COMMAND_KEYS {
            let keys: Vec<&str> = name.split('.').collect();
            if let Some(command) = json::at(&self.config.value, &keys) {
                hooks.push(Entry::new(
                    name,
                    &line(command),
                    self.origin(&keys, command),
                ));
            }
        }
    }

    fn add_servers(&self, servers: &mut Vec<Entry>) {
        let value = &self.config.value;
        let mut add = |keys: &[&str], name: &str, server: &Value| {
            let origin = self.origin(&[keys, &[name]].concat(), server);
            servers.push(server_entry(name, server, origin));
        };
        for key in SERVER_KEYS {
            // An agent has a list, in which a bare name refers to a server that is defined elsewhere.
            for (index, map) in items(&value[key]).iter().enumerate() {
                let index = index.to_string();
                let keys = [key, &index];
                let keys = if value[key].is_array() {
                    &keys[..]
                } else {
                    &keys[..1]
                };
                for (name, server) in members(map).filter(|(_, server)| server.is_object()) {
                    add(keys, name, server);
                }
            }
        }
        if self.config.is(MCP_FILE) {
            // This file may also be the bare map.
            let is_server = |server: &Value| !words(server, &["command", "url"]).is_empty();
            let bare = members(value).filter(|(key, _)| !SERVER_KEYS.contains(&key.as_str()));
            for (name, server) in bare.filter(|(_, server)| is_server(server)) {
                add(&[], name, server);
            }
        }
    }

    fn add_grants(&self, grants: &mut Vec<Entry>) {
        for name in GRANT_KEYS {
            let keys: Vec<&str> = name.split('.').collect();
            let value = json::at(&self.config.value, &keys).unwrap_or(&Value::Null);
            for item in items(value).iter().filter(|item| **item != false) {
                let text = json::plain(item);
                let origin = self.origin(&[&keys[..], &[&text]].concat(), item);
                grants.push(Entry::new(name, &text, origin));
            }
        }
        for (keys, level) in json::leaves(&self.config.value[PERMISSION_MAP]) {
            let restricts = matches!(level.as_str(), Some("deny" | "ask"));
            if restricts || level.is_null() || json::is_empty_collection(level) {
                continue;
            }
            let mut place = vec![PERMISSION_MAP];
            place.extend(keys.iter().map(String::as_str));
            let rule = json::plain(&json::nest(&keys, level.clone()));
            grants.push(Entry::new(
                PERMISSION_MAP,
                &rule,
                self.origin(&place, level),
            ));
        }
        // A variable can redirect the client, or load code into all that it starts.
        for (name, value) in members(&self.config.value["env"]) {
            grants.push(Entry::new("env", name, self.origin(&["env", name], value)));
        }
    }

    fn add_inline_shell(&self, scripts: &mut Vec<Entry>) {
        let Config { path, text, .. } = self.config;
        if path.extension().starts_with("json") {
            return;
        }
        let head_lines = frontmatter::split(text)
            .0
            .map_or(0, |it| it.lines().count());
        let lines: Vec<&str> = text.lines().collect();
        for (index, line) in lines.iter().enumerate().skip(head_lines) {
            let Some(start) = SHELL_SIGNS.iter().filter_map(|sign| line.find(sign)).min() else {
                continue;
            };
            let shell = if line.trim() == "```!" {
                let block = lines[index + 1..]
                    .iter()
                    .take_while(|it| it.trim() != "```");
                block.copied().collect::<Vec<_>>().join("\n")
            } else {
                line[start..].to_owned()
            };
            let origin = self.origin_of_file(Location::line(path, index + 1));
            scripts.push(Entry::new("inline shell", &shell, origin));
        }
    }

    fn add_plugins(&self, inventory: &mut Inventory) {
        let value = &self.config.value;
        for (name, known) in members(&value["extraKnownMarketplaces"]) {
            let origin = self.origin(&["extraKnownMarketplaces", name], known);
            inventory
                .sources
                .push(marketplace(name, &known["source"], origin));
        }
        for (id, state) in members(&value["enabledPlugins"]).filter(|(_, state)| **state != false) {
            let origin = self.origin(&["enabledPlugins", id], state);
            let from = id
                .rsplit_once('@')
                .map_or("", |(_, marketplace)| marketplace);
            inventory.plugins.push(Entry::new(id, from, origin));
        }
        // OpenCode installs these from npm.
        for plugin in items(&value["plugin"]).iter().filter_map(Value::as_str) {
            let origin = Origin::at(self.config.location(&["plugin", plugin]));
            let name = super::inventory::without_secrets(plugin);
            inventory.plugins.push(Entry::new(name, "npm", origin));
        }
    }
}

/// Adds the marketplaces that plugins come from, and that no file of the project defines.
pub fn add_implied_marketplaces(inventory: &mut Inventory) {
    for plugin in &inventory.plugins {
        let name = &plugin.detail;
        let is_it = |it: &Source| it.kind == SourceKind::Marketplace && it.name == *name;
        if !inventory.sources.iter().any(is_it) {
            let official = spec::github(&format!("anthropics/{name}"));
            let address = if name == OFFICIAL_MARKETPLACE {
                Some(&*official)
            } else {
                None
            };
            let source = Source::new(
                name,
                SourceKind::Marketplace,
                address,
                plugin.origin.clone(),
            );
            inventory.sources.push(source);
        }
    }
}

fn marketplace(name: &str, given: &Value, origin: Origin) -> Source {
    let text = |key: &str| given[key].as_str().map(str::to_owned);
    // The client goes by the type, so a key of another type must not decide here.
    let address = match given["source"].as_str().unwrap_or_default() {
        "github" => text("repo").map(|repository| spec::github(&repository)),
        "git" | "url" => text("url"),
        "directory" | "file" => text("path"),
        _ => None,
    };
    Source {
        reference: text("ref"),
        ..Source::new(name, SourceKind::Marketplace, address.as_deref(), origin)
    }
}

/// Of its variables and headers, only the names are told.
pub fn server_entry(name: &str, server: &Value, origin: Origin) -> Entry {
    let mut entry = Entry::new(name, &words(server, &LAUNCH_KEYS), origin);
    for key in SECRET_MAPS {
        let names: Vec<&str> = members(&server[key]).map(|(name, _)| &**name).collect();
        if !names.is_empty() {
            entry.detail = format!("{} ({key}: {})", entry.detail, names.join(", "));
        }
    }
    entry
}

fn words(value: &Value, keys: &[&str]) -> String {
    let given = keys.iter().filter_map(|key| value.get(key));
    given.map(line).collect::<Vec<_>>().join(" ")
}

fn line(value: &Value) -> String {
    let words: Vec<String> = items(value).iter().map(json::plain).collect();
    words.join(" ")
}

fn members(value: &Value) -> impl Iterator<Item = (&String, &Value)> {
    value.as_object().into_iter().flatten()
}

/// One value stands for a list of one.
pub fn items(value: &Value) -> &[Value] {
    match value {
        Value::Null => &[],
        Value::Array(items) => items,
        one => std::slice::from_ref(one),
    }
}
