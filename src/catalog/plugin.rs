//! Reads a Claude Code plugin as a package. It follows the manifests: a search would find translations and templates too.

use std::sync::Arc;

use anyhow::{Context, Result};
use serde_json::Value;

use super::manifest::{Hook, Manifest, Server};
use super::marketplace::{self, Entry, PLUGIN, Place};
use super::package::{Package, Plugin};
use crate::base::disk::Reader;
use crate::base::json;
use crate::base::lenient::{List, Short};
use crate::model::matcher::Matcher;
use crate::source::Source;
use crate::source::tree::Node;

pub const ROOT_VARIABLE: &str = "${CLAUDE_PLUGIN_ROOT}";
/// Stands for the plugin's folder in a committed command line, where the client would try to expand a variable.
pub const ROOT_MARK: &str = "{plugin-root}";
const HOOK_SECONDS: u32 = 60;

struct Reading<'a> {
    package: &'a Package,
    /// `plugin.json`, then the marketplace's entry.
    manifests: Vec<Value>,
    reader: &'a Reader,
    uncarried: Vec<String>,
}

pub fn load(source: &Arc<Source>, entry: &Entry, reader: &Reader) -> Result<Package> {
    let mut package = Package::unread(source, &entry.name);
    let mut manifests = vec![Value::Object(entry.fields.clone())];
    let mut plugin = Plugin::default();
    match &entry.place {
        Place::Remote(spec) => plugin.remote = Some(spec.clone()),
        Place::Unsupported(why) => plugin.obstacle = Some(why.clone()),
        Place::Folder(folder) if source.tree.node(folder, reader)? != Node::Folder => {
            plugin.obstacle = Some(format!("{} does not exist", source.tree.show(folder)));
        }
        Place::Folder(folder) => {
            package.folder.clone_from(folder);
            let path = package.path(PLUGIN)?;
            package.manifest_path = source.tree.show(&path);
            if let Some(text) = source.tree.text(&path, reader)? {
                manifests.insert(0, json::parse(&text, &package.manifest_path)?);
                package.manifest_text = text;
            }
            let mut reading = Reading {
                package: &package,
                manifests: manifests.clone(),
                reader,
                uncarried: Vec::new(),
            };
            match reading.manifest() {
                Ok(manifest) => {
                    (plugin.uncarried, package.manifest) = (reading.uncarried, manifest)
                }
                // One broken plugin must not close a whole marketplace.
                Err(error) => plugin.obstacle = Some(format!("{error:#}")),
            }
        }
    }
    let stated = |key: &str| {
        manifests
            .iter()
            .find_map(|manifest| manifest.get(key))
            .cloned()
            .unwrap_or_default()
    };
    (package.manifest.version, package.manifest.description) = (
        stated("version"),
        stated("description").as_str().unwrap_or_default().into(),
    );
    package.plugin = Some(plugin);
    Ok(package)
}

/// The client names the tools of a plugin's server after both, and those of a server in `.mcp.json` after it alone.
pub fn with_plain_tool_names(text: &str, plugin: &str, manifest: &Manifest) -> String {
    manifest
        .mcp_servers
        .keys()
        .fold(text.into(), |text: String, server| {
            text.replace(
                &format!("mcp__plugin_{plugin}_{server}"),
                &format!("mcp__{server}"),
            )
        })
}

impl Reading<'_> {
    fn manifest(&mut self) -> Result<Manifest> {
        let (skills, agents, commands) = (
            self.skills()?,
            self.markdown("agents")?,
            self.markdown("commands")?,
        );
        let mut manifest = Manifest {
            name: self.package.name.clone(),
            skills,
            agents,
            commands,
            ..Manifest::default()
        };
        for config in self.configs("mcpServers", ".mcp.json")? {
            for (name, server) in config
                .get("mcpServers")
                .unwrap_or(&config)
                .as_object()
                .into_iter()
                .flatten()
            {
                let server = self.server(server).with_context(|| {
                    format!("{}: MCP server `{name}`", self.package.manifest_path)
                })?;
                manifest.mcp_servers.insert(name.clone(), server);
            }
        }
        for config in self.configs("hooks", "hooks/hooks.json")? {
            for (event, groups) in config
                .get("hooks")
                .unwrap_or(&config)
                .as_object()
                .into_iter()
                .flatten()
            {
                for group in groups.as_array().into_iter().flatten() {
                    let matcher = group["matcher"].as_str().unwrap_or_default();
                    let matcher = with_plain_tool_names(matcher, &self.package.name, &manifest);
                    // A flat entry is its own handler.
                    let handlers = group["hooks"]
                        .as_array()
                        .map_or(std::slice::from_ref(group), Vec::as_slice);
                    let hooks = handlers
                        .iter()
                        .filter_map(|handler| self.hook(event, &matcher, handler))
                        .map(Short);
                    manifest
                        .hooks
                        .entry(event.clone())
                        .or_default()
                        .0
                        .extend(hooks);
                }
            }
        }
        let others = [
            ("lspServers", ".lsp.json"),
            ("outputStyles", "output-styles"),
            ("monitors", "monitors"),
            ("settings", "settings.json"),
            ("bin", "bin"),
            ("userConfig", "userConfig"),
        ];
        for (key, path) in others {
            if self.listed(key).next().is_some() || self.node(path)? != Node::Absent {
                self.uncarried.push(format!("its {key}"));
            }
        }
        if self.listed("dependencies").next().is_some() {
            self.uncarried
                .push("its dependencies; install them yourself".into());
        }
        if self.listed("commands").any(Value::is_object) {
            self.uncarried
                .push("the commands that its manifest defines inline".into());
        }
        Ok(manifest)
    }

    fn node(&self, inner: &str) -> Result<Node> {
        self.package
            .source
            .tree
            .node(&self.package.path(inner)?, self.reader)
    }

    fn listed(&self, key: &str) -> impl Iterator<Item = &Value> {
        let given = self
            .manifests
            .iter()
            .filter_map(move |manifest| manifest.get(key));
        given.flat_map(|value| {
            value
                .as_array()
                .map_or(std::slice::from_ref(value), Vec::as_slice)
        })
    }

    /// What the manifests list, with the usual folder. Plugins that share one tree get only what their entries list.
    fn paths(&mut self, key: &str) -> Result<Vec<String>> {
        let mut paths: Vec<String> = self
            .listed(key)
            .filter_map(Value::as_str)
            .map(marketplace::inner_folder)
            .collect::<Result<_>>()?;
        for missing in paths
            .iter()
            .filter(|path| !path.is_empty() && self.node(path).ok() == Some(Node::Absent))
            .collect::<Vec<_>>()
        {
            self.uncarried
                .push(format!("`{missing}`, which is listed but does not exist"));
        }
        if self
            .manifests
            .last()
            .is_none_or(|entry| entry.get(key).is_none())
        {
            paths.push(key.into());
        }
        Ok(paths)
    }

    fn skills(&mut self) -> Result<List<String>> {
        let mut found = std::collections::BTreeSet::new();
        for path in self.paths("skills")? {
            let children = if path.is_empty() {
                Vec::new()
            } else {
                self.package
                    .source
                    .tree
                    .folders(&self.package.path(&path)?, self.reader)?
            };
            let own = format!("./{}/SKILL.md", path.trim_end_matches("/SKILL.md"));
            let candidates = if self.node(&own)? == Node::File {
                vec![own]
            } else {
                children
                    .iter()
                    .map(|child| format!("./{path}/{child}/SKILL.md"))
                    .collect()
            };
            found.extend(
                candidates
                    .into_iter()
                    .filter(|file| self.node(file).ok() == Some(Node::File)),
            );
        }
        if found.is_empty() && self.node("SKILL.md")? == Node::File {
            found.insert("./SKILL.md".into());
        }
        Ok(List(found.into_iter().collect()))
    }

    fn markdown(&mut self, key: &str) -> Result<List<String>> {
        let mut found = std::collections::BTreeSet::new();
        // Inside one skill, a folder of that name is the skill's own.
        for path in self
            .paths(key)?
            .into_iter()
            .filter(|path| !path.is_empty() && self.node("SKILL.md").ok() != Some(Node::File))
        {
            let files = self
                .package
                .source
                .tree
                .files(&self.package.path(&path)?, self.reader)?;
            found.extend(
                files
                    .iter()
                    .filter(|file| file.extension() == "md" && file.name() != "README.md")
                    .map(|file| format!("{path}/{file}")),
            );
            found.extend((self.node(&path)? == Node::File).then_some(path));
        }
        Ok(List(found.into_iter().collect()))
    }

    /// Each is given inline or as a file.
    fn configs(&self, key: &str, usual: &str) -> Result<Vec<Value>> {
        let (tree, mut configs) = (&self.package.source.tree, Vec::new());
        let files = self
            .listed(key)
            .filter_map(Value::as_str)
            .chain([usual])
            .map(|file| self.package.path(file));
        for path in files.collect::<Result<std::collections::BTreeSet<_>>>()? {
            configs.extend(
                tree.text(&path, self.reader)?
                    .map(|text| json::parse(&text, tree.show(&path)))
                    .transpose()?,
            );
        }
        configs.extend(self.listed(key).filter(|value| value.is_object()).cloned());
        configs.dedup();
        Ok(configs)
    }

    fn hook(&mut self, event: &str, matcher: &str, handler: &Value) -> Option<Hook> {
        let Some(command) = handler["command"].as_str() else {
            self.uncarried
                .push(format!("a {event} hook of type {}", handler["type"]));
            return None;
        };
        if matcher.contains("mcp__plugin_") {
            self.uncarried.push(format!(
                "the tool names in the {event} matcher `{matcher}`; here they are mcp__SERVER__TOOL"
            ));
        }
        if let Err(error) = Matcher::new(matcher) {
            self.uncarried.push(format!("a {event} hook, as {error:#}"));
            return None;
        }
        if let Some(condition) = handler["if"].as_str() {
            self.uncarried.push(format!(
                "the condition `{condition}` of a {event} hook, which therefore runs on every call that it matches"
            ));
        }
        self.uncarried.extend(
            (handler["async"] == true)
                .then(|| format!("`async` on a {event} hook, which therefore holds the call up")),
        );
        self.uncarried.extend(
            command
                .contains("CLAUDE_PLUGIN_DATA")
                .then(|| format!("CLAUDE_PLUGIN_DATA, which a {event} hook uses")),
        );
        // The exec form has no shell, so all but the client's own variables must stay text.
        let word = |word: &str| {
            let quoted = format!("'{}'", word.replace('\'', r"'\''"));
            [ROOT_VARIABLE, "${CLAUDE_PROJECT_DIR}"]
                .iter()
                .fold(quoted, |quoted, variable| {
                    quoted.replace(variable, &format!("'\"{variable}\"'"))
                })
        };
        let exec_form = handler["args"].as_array().map(|args| {
            args.iter().fold(word(command), |line, arg| {
                format!("{line} {}", word(&json::plain(arg)))
            })
        });
        Some(Hook {
            command: Some(exec_form.unwrap_or_else(|| command.into())),
            matcher: matcher.into(),
            timeout: Some(
                handler["timeout"]
                    .as_u64()
                    .and_then(|seconds| u32::try_from(seconds.min(3600)).ok())
                    .unwrap_or(HOOK_SECONDS),
            ),
            ..Hook::default()
        })
    }

    /// The plugin's folder differs from machine to machine, so a server that needs it is started through orchex.
    fn server(&self, given: &Value) -> Result<Server> {
        let text = given.to_string();
        let mut server: Server = serde_json::from_str(&text.replace(ROOT_VARIABLE, ROOT_MARK))?;
        if let Some(command) = server.command.take_if(|_| text.contains(ROOT_VARIABLE)) {
            server.args.0.splice(
                0..0,
                ["root", &self.package.name, "--", &command].map(Value::from),
            );
            server.blank.shift_remove("args");
            server.command = Some("orchex".into());
        }
        Ok(server)
    }
}
