//! Reads a Claude Code plugin as a package.
//!
//! It follows the manifests, because a search would find translations and templates too.

mod files;
mod hooks;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use anyhow::Result;
use serde_json::Value;

use super::manifest::Manifest;
use super::package::{Package, Plugin};
use crate::base::diagnostic::{At, Code, Diagnostic, Location};
use crate::base::disk::Reader;
use crate::base::json;
use crate::clients::claude::MCP_FILE;
use crate::model::server::Server;
use crate::source::Source;
use crate::source::marketplace::{Entry, PLUGIN, PluginHome};
use crate::source::tree::Node;

pub const ROOT_VARIABLE: &str = "${CLAUDE_PLUGIN_ROOT}";
/// Stands for the plugin's folder in a committed command line. The client would expand a variable.
pub const ROOT_MARK: &str = "{plugin-root}";
pub const DATA_VARIABLE: &str = "${CLAUDE_PLUGIN_DATA}";
/// Likewise, for the folder of its data.
pub const DATA_MARK: &str = "{plugin-data}";
/// The parts that orchex cannot deliver: the key of each in a manifest, and its usual path.
const UNSUPPORTED_PARTS: [(&str, &str); 6] = [
    ("lspServers", ".lsp.json"),
    ("outputStyles", "output-styles"),
    ("monitors", "monitors"),
    ("settings", "settings.json"),
    ("bin", "bin"),
    ("userConfig", "userConfig"),
];

struct PluginReader<'a> {
    package: &'a Package,
    /// `plugin.json`, then the marketplace's entry.
    manifests: &'a [Value],
    reader: &'a Reader,
    uncarried: Vec<String>,
}

pub fn load(source: &Arc<Source>, entry: &Entry, reader: &Reader) -> Result<Package> {
    let mut package = Package::empty(source, &entry.name);
    let mut manifests = vec![Value::Object(entry.fields.clone())];
    let mut plugin = Plugin::default();
    match &entry.home {
        PluginHome::Remote(spec) => plugin.remote = Some(spec.clone()),
        PluginHome::Unsupported(fault) => plugin.obstacle = Some(fault.clone()),
        PluginHome::Folder(folder) if source.tree.node(folder, reader)? != Node::Folder => {
            let message = format!("{} does not exist", source.tree.show(folder));
            plugin.obstacle = Some(Diagnostic::new(Code::Missing, message));
        }
        PluginHome::Folder(folder) => {
            package.folder.clone_from(folder);
            let path = package.path(PLUGIN)?;
            package.manifest_path = source.tree.show(&path);
            if let Some(text) = source.tree.text(&path, reader)? {
                manifests.insert(0, json::parse(&text, &package.manifest_path)?);
                package.manifest_text = text;
            }
            plugin = read_parts(&mut package, &manifests, reader);
        }
    }

    let stated = |key: &str| manifests.iter().find_map(|manifest| manifest.get(key));
    let description = stated("description").and_then(Value::as_str);
    package.manifest.description = description.unwrap_or_default().into();
    package.manifest.version = stated("version").cloned().unwrap_or_default();
    package.plugin = Some(plugin);
    Ok(package)
}

/// Fills in the package's manifest. It never fails: one plugin must not close a whole marketplace.
fn read_parts(package: &mut Package, manifests: &[Value], reader: &Reader) -> Plugin {
    let mut parts = PluginReader {
        package,
        manifests,
        reader,
        uncarried: Vec::new(),
    };
    let mut plugin = Plugin::default();
    match parts.manifest() {
        Ok(manifest) => {
            plugin.uncarried = parts.uncarried;
            package.manifest = manifest;
        }
        Err(error) => plugin.obstacle = Some(error.into()),
    }
    plugin
}

/// The client puts a plugin's name into the names of its servers' tools. Here those servers are in
/// `.mcp.json`, so their tools are named without it.
pub fn with_plain_tool_names(text: &str, plugin: &str, manifest: &Manifest) -> String {
    let mut text = text.to_owned();
    for server in manifest.mcp_servers.keys() {
        let in_plugin = format!("mcp__plugin_{plugin}_{server}");
        text = text.replace(&in_plugin, &format!("mcp__{server}"));
    }
    text
}

impl<'a> PluginReader<'a> {
    fn manifest(&mut self) -> Result<Manifest> {
        let mut manifest = Manifest {
            name: self.package.name.clone(),
            skills: self.skills()?,
            agents: self.markdown_files("agents")?,
            commands: self.markdown_files("commands")?,
            mcp_servers: self.servers()?,
            ..Manifest::default()
        };
        self.add_hooks(&mut manifest)?;
        self.note_unsupported_parts()?;
        Ok(manifest)
    }

    fn note_unsupported_parts(&mut self) -> Result<()> {
        for (key, path) in UNSUPPORTED_PARTS {
            if !self.listed(key).is_empty() || self.node(path)? != Node::Absent {
                self.uncarried.push(format!("its {key}"));
            }
        }
        if !self.listed("dependencies").is_empty() {
            self.uncarried
                .push("its dependencies; install them yourself".into());
        }
        if self.listed("commands").into_iter().any(Value::is_object) {
            self.uncarried
                .push("the commands that its manifest defines inline".into());
        }
        Ok(())
    }

    fn node(&self, inner: &str) -> Result<Node> {
        let path = self.package.path(inner)?;
        self.package.source.tree.node(&path, self.reader)
    }

    /// What the manifests give under a key, be it a list or one value.
    fn listed(&self, key: &str) -> Vec<&'a Value> {
        let mut values = Vec::new();
        for manifest in self.manifests {
            match manifest.get(key) {
                Some(Value::Array(list)) => values.extend(list),
                Some(one) => values.push(one),
                None => {}
            }
        }
        values
    }

    /// The named definitions under a key: those in its files, then those given inline.
    fn definitions(&self, key: &str, usual_file: &str) -> Result<Vec<(String, Value)>> {
        let listed = self.listed(key);
        let mut paths = BTreeSet::from([self.package.path(usual_file)?]);
        for file in listed.iter().filter_map(|value| value.as_str()) {
            paths.insert(self.package.path(file)?);
        }

        let tree = &self.package.source.tree;
        let mut configs: Vec<Value> = Vec::new();
        for path in paths {
            if let Some(text) = tree.text(&path, self.reader)? {
                configs.push(json::parse(&text, tree.show(&path))?);
            }
        }
        configs.extend(listed.into_iter().filter(|it| it.is_object()).cloned());
        configs.dedup();

        let mut definitions = Vec::new();
        for config in &configs {
            // A config may have its definitions under the same key again.
            if let Value::Object(map) = config.get(key).unwrap_or(config) {
                definitions.extend(map.clone());
            }
        }
        Ok(definitions)
    }

    fn servers(&self) -> Result<BTreeMap<String, Server>> {
        let mut servers = BTreeMap::new();
        for (name, given) in self.definitions("mcpServers", MCP_FILE)? {
            let server = self
                .server(&given)
                .map_err(|error| {
                    Diagnostic::new(Code::Invalid, format!("MCP server `{name}`: {error}"))
                })
                .at(|| Location::file(&self.package.manifest_path))?;
            servers.insert(name, server);
        }
        Ok(servers)
    }

    /// The plugin's folders differ between machines, so orchex starts a server that needs one.
    fn server(&self, given: &Value) -> serde_json::Result<Server> {
        let text = given.to_string();
        let marked = text
            .replace(ROOT_VARIABLE, ROOT_MARK)
            .replace(DATA_VARIABLE, DATA_MARK);
        let mut server: Server = serde_json::from_str(&marked)?;
        if marked != text
            && let Some(command) = server.command.take()
        {
            let launcher = ["root", &self.package.name, "--", &command].map(Value::from);
            server.args.0.splice(0..0, launcher);
            server.blank.shift_remove("args");
            server.command = Some("orchex".into());
        }
        Ok(server)
    }
}
