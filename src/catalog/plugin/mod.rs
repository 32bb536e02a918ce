//! Reads a Claude Code plugin as a package.
//!
//! Where there are manifests, they decide what belongs to it.

mod apm;
mod files;
mod hooks;
pub mod names;
pub mod one_skill;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use anyhow::Result;
use serde_json::Value;

use super::manifest::{Listing, Manifest};
use super::package::{Package, Plugin};
use crate::base::diagnostic::{At, Code, Diagnostic, Location};
use crate::base::disk::Reader;
use crate::base::json;
use crate::clients::claude::MCP_FILE;
use crate::model::item::Kind;
use crate::model::server::Server;
use crate::source::Source;
use crate::source::marketplace::{Entry, MANIFESTS, PluginHome, Shape};
use crate::source::tree::Node;

pub const ROOT_VARIABLE: &str = "${CLAUDE_PLUGIN_ROOT}";
/// Stands for the plugin's folder in a committed command line. The client would expand a variable.
pub const ROOT_MARK: &str = "{plugin-root}";
pub const DATA_VARIABLE: &str = "${CLAUDE_PLUGIN_DATA}";
/// Likewise, for the folder of its data.
pub const DATA_MARK: &str = "{plugin-data}";
/// The parts that orchex cannot deliver: the key of each in a manifest, and its usual path.
const UNSUPPORTED_PARTS: [(&str, &str); 7] = [
    ("monitors", "monitors"),
    ("settings", "settings.json"),
    ("userConfig", "userConfig"),
    ("channels", "channels.json"),
    ("themes", "themes"),
    ("rules", "rules"),
    ("apps", ".app.json"),
];

struct PluginReader<'a> {
    listing: Listing,
    package: &'a Package,
    /// `plugin.json`, then the marketplace's entry.
    manifests: &'a [Value],
    reader: &'a Reader,
    plugin: Plugin,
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
            manifests.splice(0..0, own_manifest(&mut package, entry.shape, reader)?);
            plugin = read_parts(&mut package, entry.shape, &manifests, reader);
        }
    }

    let stated = |key: &str| manifests.iter().find_map(|manifest| manifest.get(key));
    let description = stated("description").and_then(Value::as_str);
    package.manifest.description = description.unwrap_or_default().into();
    package.manifest.version = stated("version").cloned().unwrap_or_default();
    plugin.prefix = stated("name").and_then(Value::as_str).map(String::from);
    package.plugin = Some(plugin);
    Ok(package)
}

/// Also notes in the package where its manifest is.
fn own_manifest(package: &mut Package, shape: Shape, reader: &Reader) -> Result<Option<Value>> {
    let tree = &package.source.tree;
    package.manifest_path = tree.show(&package.path(MANIFESTS[0])?);
    match shape {
        Shape::Plugin => {}
        Shape::Apm => return apm::manifest(tree, reader).map(Some),
        _ => return Ok(None),
    }
    // Copilot also takes one in the plugin's root.
    for file in MANIFESTS.into_iter().chain(["plugin.json"]) {
        let path = package.path(file)?;
        if let Some(text) = tree.text(&path, reader)? {
            package.manifest_path = tree.show(&path);
            package.manifest_text = text;
            return json::parse(&package.manifest_text, &package.manifest_path).map(Some);
        }
    }
    Ok(None)
}

/// Fills in the package's manifest. It never fails: one plugin must not close a whole marketplace.
fn read_parts(package: &mut Package, shape: Shape, manifests: &[Value], reader: &Reader) -> Plugin {
    let mut parts = PluginReader {
        package,
        manifests,
        reader,
        listing: Listing::default(),
        plugin: Plugin {
            shape,
            ..Plugin::default()
        },
    };
    match parts.manifest() {
        Ok(manifest) => {
            let (plugin, listing) = (parts.plugin, parts.listing);
            package.listing = listing.into();
            package.manifest = manifest;
            plugin
        }
        Err(error) => Plugin {
            obstacle: Some(error.into()),
            ..Plugin::default()
        },
    }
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
            ..Manifest::default()
        };
        match self.plugin.shape {
            Shape::Apm => self.add_apm_parts(&mut manifest)?,
            Shape::Plugin => {
                self.listing.skills = self.skills()?;
                self.add_usual_parts(&mut manifest)?;
                self.add_parts_of_a_true_plugin(&mut manifest)?;
            }
            Shape::Repository => {
                self.listing.skills = self.searched_skills()?;
                self.add_usual_parts(&mut manifest)?;
                for folder in ["bin", "workflows", "output-styles"] {
                    if self.is(folder, Node::Folder) && !self.is("SKILL.md", Node::File) {
                        self.lose(format!(
                            "its {folder}/, since no manifest makes it a plugin"
                        ));
                    }
                }
            }
            Shape::Skills | Shape::OneSkill => {
                self.listing.skills = self.searched_skills()?;
                self.note_what_lies_beside_skills()?;
            }
        }
        Ok(manifest)
    }

    fn add_usual_parts(&mut self, manifest: &mut Manifest) -> Result<()> {
        self.listing.agents = self.markdown_files(Kind::Agent)?;
        self.listing.commands = self.markdown_files(Kind::Command)?;
        manifest.mcp_servers = self.servers()?;
        self.add_hooks(manifest)?;

        for (key, path) in UNSUPPORTED_PARTS {
            let mut experimental = self.listed("experimental").into_iter();
            let is_listed =
                !self.listed(key).is_empty() || experimental.any(|it| !it[key].is_null());
            let is_of_a_skill = self.is("SKILL.md", Node::File);
            if is_listed || (self.node(path)? != Node::Absent && !is_of_a_skill) {
                self.lose(format!("its {key}"));
            }
        }
        if self.listed("commands").into_iter().any(Value::is_object) {
            self.lose("the commands that its manifest defines inline");
        }
        Ok(())
    }

    /// In any other repository, a folder such as `bin/` or `workflows/` may mean something else.
    fn add_parts_of_a_true_plugin(&mut self, manifest: &mut Manifest) -> Result<()> {
        self.add_workflows_and_styles()?;
        if self.is("bin", Node::Folder) {
            hooks::put_bin_on_path(manifest);
        }
        for (name, given) in self.definitions("lspServers", &[".lsp.json"])? {
            let server = self.launched(&given)?;
            self.plugin.lsp_servers.insert(name, server);
        }
        for given in self.listed("dependencies") {
            let name = given
                .as_str()
                .or(given["name"].as_str())
                .unwrap_or_default();
            // What follows an `@` names a marketplace or a version.
            let name = name.split('@').next().unwrap_or_default().to_owned();
            if !self.plugin.dependencies.contains(&name) {
                self.plugin.dependencies.push(name);
            }
        }
        Ok(())
    }

    fn lose(&mut self, part: impl Into<String>) {
        self.plugin.uncarried.push(part.into());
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
    fn definitions(&self, key: &str, usual_files: &[&str]) -> Result<Vec<(String, Value)>> {
        let listed = self.listed(key);
        let mut paths = BTreeSet::new();
        for file in usual_files {
            paths.insert(self.package.path(file)?);
        }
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
        for (name, given) in self.definitions("mcpServers", &[MCP_FILE])? {
            let server = self
                .launched(&given)
                .and_then(serde_json::from_value::<Server>)
                .map_err(|error| {
                    Diagnostic::new(Code::Invalid, format!("MCP server `{name}`: {error}"))
                })
                .at(|| Location::file(&self.package.manifest_path))?;
            servers.insert(name, server);
        }
        Ok(servers)
    }

    /// The plugin's folders differ between machines, so orchex starts a server that needs one.
    fn launched(&self, given: &Value) -> serde_json::Result<Value> {
        let text = given.to_string();
        let marked = text
            .replace(ROOT_VARIABLE, ROOT_MARK)
            .replace(DATA_VARIABLE, DATA_MARK);
        let mut server: Value = serde_json::from_str(&marked)?;
        if marked != text
            && let Some(command) = server["command"].as_str()
        {
            let launcher = ["root", &self.package.name, "--", command];
            let mut arguments = launcher.map(Value::from).to_vec();
            match &server["args"] {
                Value::Array(given) => arguments.extend(given.iter().cloned()),
                Value::Null => {}
                one => arguments.push(one.clone()),
            }
            server["command"] = "orchex".into();
            server["args"] = arguments.into();
        }
        Ok(server)
    }
}
