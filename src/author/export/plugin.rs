//! One package as a plugin, which is also an extension of Gemini.

use std::collections::BTreeSet;

use anyhow::Result;
use serde_json::{Value, json};

use super::relocate::Relocator;
use super::{Files, json_file, plain_name, rules};
use crate::author::validate::THIS;
use crate::base::disk::Reader;
use crate::base::json;
use crate::base::path::RelPath;
use crate::catalog::manifest::GUARDRAILS;
use crate::catalog::package::Package;
use crate::catalog::plugin::ROOT_VARIABLE;
use crate::catalog::plugin::names::replace_tool_names;
use crate::clients::claude::{MCP_FILE, layout};
use crate::model::document::Document;
use crate::model::item::{Body, Kind};
use crate::model::output::{Content, Output};
use crate::model::place::Place;
use crate::render::Desired;

/// For a package that states none.
const VERSION: &str = "0.1.0";
/// The client ignores these in a plugin's agent.
const INERT_IN_AGENT: [&str; 3] = ["hooks", "mcpServers", "permissionMode"];

pub struct Plugin<'a> {
    pub package: &'a Package,
    marketplace: String,
    pub(super) reader: &'a Reader,
    pub files: Files,
    /// What needs orchex, or has no place in a plugin.
    pub lost: Vec<String>,
    /// The other plugins of the marketplace that it depends on.
    pub needs: BTreeSet<String>,
}

impl<'a> Plugin<'a> {
    pub fn new(package: &'a Package, marketplace: &str, reader: &'a Reader) -> Self {
        Self {
            package,
            marketplace: marketplace.into(),
            reader,
            files: Files::new(),
            lost: Vec::new(),
            needs: BTreeSet::new(),
        }
    }

    pub fn description(&self) -> String {
        match self.package.manifest.description.as_str() {
            "" => format!("The package {}", self.package.name),
            stated => stated.into(),
        }
    }

    /// `exported` are all packages of the marketplace.
    pub fn fill(
        &mut self,
        for_claude: &Desired,
        for_gemini: &Desired,
        exported: &[Package],
    ) -> Result<()> {
        let mut rules = Vec::new();
        for output in self.own(for_claude) {
            let (Some(inner), Content::File(data)) =
                (output.slot.path.inside(".claude"), &output.content)
            else {
                continue;
            };
            if let Some((Kind::Rule, _)) = layout::item_at(&output.slot.path) {
                rules.push(Document::copied(data.clone()));
            } else if !inner.starts_with("guards/") {
                self.files.insert(RelPath::new(inner)?, data.clone());
            }
        }
        self.adapt_markdown()?;
        // Gemini takes commands in a format of its own, which the others pass over.
        for output in self.own(for_gemini) {
            if let (Some(name), Some(data)) =
                (output.slot.path.inside(".gemini/commands"), output.data())
            {
                self.files
                    .insert(RelPath::known("commands").join(name)?, data.clone());
            }
        }

        let briefing = rules::write(rules, &mut self.files)?;
        self.add_hooks(briefing)?;
        let servers = self.servers(for_claude);
        if !servers.is_empty() {
            let file = json_file(&json!({ "mcpServers": servers }));
            self.files.insert(RelPath::known(MCP_FILE), file);
        }
        self.add_manifests(self.servers(for_gemini), exported);
        self.name_the_rest();
        Ok(())
    }

    fn own<'d>(&self, desired: &'d Desired) -> impl Iterator<Item = &'d Output> + use<'d> {
        let name = Some(self.package.name.clone());
        desired
            .outputs
            .values()
            .filter(move |output| output.origin.package == name)
    }

    fn servers(&self, desired: &Desired) -> json::Map {
        let mut servers = json::Map::new();
        for output in self.own(desired) {
            if let (Some(Place::Key(keys)), Content::Entry(server)) =
                (&output.slot.place, &output.content)
                && let [table, name] = &keys[..]
                && table == "mcpServers"
            {
                let mut server = server.clone();
                self.relocate_in(&mut server);
                servers.insert(name.clone(), server);
            }
        }
        servers
    }

    fn adapt_markdown(&mut self) -> Result<()> {
        let relocator = Relocator::new(&self.files);
        let mut adapted = Files::new();
        for (path, data) in &self.files {
            let Some((kind, _)) = layout::item_at(&path.under(".claude")) else {
                continue;
            };
            let mut body = Body::of(kind, Document::copied(data.clone()));
            let mut calls_orchex = false;
            body.edit(|text| {
                calls_orchex = text.contains("`orchex ") || text.contains("\norchex ");
                self.with_plugins_tool_names(&relocator.in_text(text))
            })?;
            if calls_orchex {
                self.lost.push(format!("orchex itself, which {path} runs"));
            }
            if let Body::Agent(agent) = &body {
                let inert = INERT_IN_AGENT
                    .iter()
                    .filter(|key| agent.document.field(key).is_some());
                self.lost.extend(
                    inert.map(|key| {
                        format!("`{key}` in {path}, which a plugin's agent cannot have")
                    }),
                );
            }
            adapted.extend(body.data().map(|data| (path.clone(), data.clone())));
        }
        self.files.append(&mut adapted);
        Ok(())
    }

    pub(super) fn relocate_in(&self, value: &mut Value) {
        Relocator::new(&self.files).in_json(value);
    }

    pub(super) fn with_plugins_tool_names(&self, text: &str) -> String {
        let name = plain_name(&self.package.name);
        let mut text = text.to_owned();
        for server in self.package.manifest.mcp_servers.keys() {
            let in_plugin = format!("mcp__plugin_{name}_{server}");
            text = replace_tool_names(&text, &format!("mcp__{server}"), &in_plugin);
        }
        text
    }

    fn add_manifests(&mut self, geminis_servers: json::Map, exported: &[Package]) {
        let stated = &self.package.manifest;
        let version = Some(stated.version()).filter(|it| !it.is_empty());
        let common = json!({
            "name": plain_name(&self.package.name),
            "version": version.as_deref().unwrap_or(VERSION),
            "description": self.description(),
        });

        let mut manifest = common.clone();
        manifest["author"] = json!({ "name": self.marketplace });
        let mut dependencies = BTreeSet::new();
        for id in stated.depends.iter() {
            let is_here = id.source.as_deref().is_none_or(|source| source == THIS);
            if is_here && exported.iter().any(|it| it.name == id.name) {
                dependencies.insert(plain_name(&id.name));
            } else if id.name != GUARDRAILS || stated.guards.is_empty() {
                self.lost.push(format!(
                    "its dependency `{id}`, which is of another catalog"
                ));
            }
        }
        if !dependencies.is_empty() {
            manifest["dependencies"] = json!(dependencies);
            self.needs = dependencies;
        }
        self.files.insert(
            RelPath::known(".claude-plugin/plugin.json"),
            json_file(&manifest),
        );

        let mut extension = common;
        if !geminis_servers.is_empty() {
            let text = Value::Object(geminis_servers).to_string();
            let text = text.replace(ROOT_VARIABLE, "${extensionPath}");
            extension["mcpServers"] = serde_json::from_str(&text).unwrap_or_default();
        }
        self.files.insert(
            RelPath::known("gemini-extension.json"),
            json_file(&extension),
        );
    }

    fn name_the_rest(&mut self) {
        let stated = &self.package.manifest;
        for (is_absent, what) in [
            (stated.guards.is_empty(), "its guards, which need orchex"),
            (stated.scripts.is_empty(), "its scripts for `orchex run`"),
            (
                stated.permissions.is_empty(),
                "its permissions, which a plugin cannot set",
            ),
            (
                stated.sandbox.is_empty(),
                "its sandbox settings, which a plugin cannot set",
            ),
        ] {
            if !is_absent {
                self.lost.push(what.into());
            }
        }
    }
}
