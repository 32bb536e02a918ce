//! Takes the user's own entries from the files that they share with orchex.

use anyhow::Result;
use serde_json::Value;

use super::Import;
use crate::base::diagnostic::{Code, Diagnostic, Location};
use crate::base::path::RelPath;
use crate::base::{edit, json};
use crate::clients::claude::MCP_FILE;
use crate::log;
use crate::model::place::Place;
use crate::model::slot::Slot;
use crate::project::SETTINGS;

impl Import<'_> {
    pub(super) fn take_settings(&mut self) -> Result<()> {
        let settings = self.document(SETTINGS)?;
        for (keys, value) in json::leaves(&settings) {
            let Some((section, rest)) = keys.split_first() else {
                continue;
            };
            match (section.as_str(), rest, value) {
                ("hooks", [event], Value::Array(groups)) => {
                    for group in groups {
                        self.take_hook_group(event, group.clone())?;
                    }
                }
                ("hooks" | "$schema", ..) => {}
                ("permissions" | "sandbox", ..) => self.take_access(&keys, value),
                _ => self.reader.warn(
                    Diagnostic::new(Code::Loss, format!("`{section}` is not imported"))
                        .at(Location::file(SETTINGS))
                        .help("a package cannot carry it"),
                ),
            }
        }
        Ok(())
    }

    /// Takes a value under `permissions` or `sandbox`, which has the same keys in a manifest.
    fn take_access(&mut self, keys: &[String], value: &Value) {
        match value {
            Value::Array(items) => {
                for item in items {
                    if !self.is_ours(SETTINGS, Place::Item(keys.into(), json::plain(item))) {
                        self.list(keys, item.clone());
                    }
                }
            }
            // A map that is a leaf is empty.
            Value::Object(_) => {}
            _ if self.is_ours(SETTINGS, Place::Key(keys.into())) => {}
            _ => self.set(keys, value.clone()),
        }
    }

    pub(super) fn take_servers(&mut self) -> Result<()> {
        let config = self.document(MCP_FILE)?;
        let Some(servers) = config["mcpServers"].as_object() else {
            return Ok(());
        };
        for (name, server) in servers {
            if !self.is_ours(MCP_FILE, Place::key(&["mcpServers", name])) {
                self.warn_of_secrets(name, server);
                self.set(&["mcp_servers", name], server.clone());
            }
        }
        Ok(())
    }

    /// A value counts as a secret if the log would mask it.
    fn warn_of_secrets(&self, name: &str, server: &Value) {
        for (keys, value) in json::leaves(server) {
            let key = keys.last().map_or("", String::as_str);
            let pair = format!("{key}={}", json::plain(value));
            if !pair.contains("${") && log::excerpt(&pair, 2000).contains("[masked]") {
                let message = format!("`{name}.{}` looks like a secret", keys.join("."));
                self.reader.warn(
                    Diagnostic::new(Code::Caution, message)
                        .at(Location::file(MCP_FILE))
                        .help("make it a ${VAR} before you publish the package"),
                );
            }
        }
    }

    /// Whether orchex wrote this entry, rather than finding it there.
    pub(super) fn is_ours(&self, file: &'static str, place: Place) -> bool {
        let slot = Slot {
            path: RelPath::known(file),
            place: Some(place),
        };
        self.lock.get(&slot).is_some_and(|record| !record.adopted)
    }

    fn document(&self, file: &str) -> Result<Value> {
        let text = self.reader.text(&self.project.path(file))?;
        edit::json::read(file, &text.unwrap_or_default())
    }
}
