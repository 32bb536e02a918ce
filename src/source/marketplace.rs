//! Finds the plugins in a source that is a marketplace, a plugin, or a plain repository of skills.

use anyhow::{Result, bail};
use serde::Deserialize;
use serde_json::Value;

use super::tree::{Node, Tree};
use super::{Source, git, spec};
use crate::base::diagnostic::{At, Code, Diagnostic, Location};
use crate::base::disk::Reader;
use crate::base::path::{self, RelPath};
use crate::base::{json, locate};
use crate::catalog::is_catalog;
use crate::project::intent::SourceSpec;

/// Claude Code's, Copilot's and Codex's. The first that lists a plugin counts.
const MARKETPLACES: [&str; 4] = [
    ".claude-plugin/marketplace.json",
    ".github/plugin/marketplace.json",
    ".plugin/marketplace.json",
    ".agents/plugins/marketplace.json",
];
/// Likewise, for a plugin's own manifest.
pub const MANIFESTS: [&str; 4] = [
    ".claude-plugin/plugin.json",
    ".github/plugin/plugin.json",
    ".plugin/plugin.json",
    ".codex-plugin/plugin.json",
];
pub const APM_FOLDER: &str = ".apm";
/// Any of these makes a repository without a manifest a plugin.
const PLUGIN_PARTS: [&str; 5] = [
    "skills",
    "SKILL.md",
    "agents",
    "commands",
    "hooks/hooks.json",
];
/// What a remote plugin's own source keeps of the marketplace's entry.
const CARRIED_KEYS: [&str; 10] = [
    "dependencies",
    "outputStyles",
    "workflows",
    "skills",
    "agents",
    "commands",
    "hooks",
    "mcpServers",
    "lspServers",
    "strict",
];

pub struct Entry {
    pub name: String,
    /// What the marketplace says of the plugin.
    pub fields: json::Map,
    pub home: PluginHome,
    pub shape: Shape,
}

/// What says which parts it has.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Shape {
    /// Its manifests, and the client's conventions.
    #[default]
    Plugin,
    /// The folders of a plugin without a manifest, and a search for skills.
    Repository,
    /// Only a search for skills: the rest is a project that is about something else.
    Skills,
    /// The `.apm/` folder of an APM package.
    Apm,
    /// It is one skill of one of the others.
    OneSkill,
}

/// Where a plugin's files are.
#[derive(Clone)]
pub enum PluginHome {
    /// A folder of the source; empty for its root.
    Folder(String),
    /// Another repository, which becomes a pinned source when the plugin is installed.
    Remote(SourceSpec),
    Unsupported(Diagnostic),
}

#[derive(Deserialize)]
struct Marketplace {
    #[serde(default)]
    plugins: Vec<json::Map>,
    #[serde(default)]
    metadata: Value,
}

impl Entry {
    /// A plugin that is its whole source.
    fn whole(name: &str, fields: json::Map, shape: Shape) -> Self {
        Self {
            name: name.into(),
            fields,
            home: PluginHome::Folder(String::new()),
            shape,
        }
    }
}

pub(super) fn entries(source: &Source, reader: &Reader) -> Result<Vec<Entry>> {
    let tree = &source.tree;
    if tree.root().is_none() {
        return Ok(Vec::new());
    }
    let whole = |name: &str, shape| Ok(vec![Entry::whole(name, json::Map::new(), shape)]);
    if let Some(fields) = &source.plugin {
        return Ok(vec![Entry::whole(
            &source.name,
            fields.clone(),
            Shape::Plugin,
        )]);
    }
    // A manifest for another client says nothing of the parts that only Claude Code takes.
    for (marketplace, manifest) in MARKETPLACES.into_iter().zip(MANIFESTS) {
        if let Some(text) = tree.text(&RelPath::known(marketplace), reader)? {
            let listed = listed_entries(source, marketplace, &text)?;
            if !listed.is_empty() {
                return Ok(listed);
            }
        }
        if let Some(name) = stated_name(tree, manifest, &source.name, reader)? {
            return whole(&name, Shape::Plugin);
        }
    }
    if tree.node("facets", reader)? != Node::Absent {
        return Ok(Vec::new());
    }
    if tree.node(APM_FOLDER, reader)? == Node::Folder {
        return whole(&source.name, Shape::Apm);
    }
    for part in PLUGIN_PARTS {
        if tree.node(part, reader)? != Node::Absent {
            return whole(&source.name, Shape::Repository);
        }
    }
    if tree.root().is_some_and(is_catalog) {
        return Ok(Vec::new());
    }
    let unlisted = unlisted_plugins(tree, reader)?;
    if unlisted.is_empty() && !source.skills(reader)?.skills.is_empty() {
        return whole(&source.name, Shape::Skills);
    }
    Ok(unlisted)
}

/// `None` where there is no such manifest.
fn stated_name(tree: &Tree, file: &str, usual: &str, reader: &Reader) -> Result<Option<String>> {
    let Some(text) = tree.text(&RelPath::new(file)?, reader)? else {
        return Ok(None);
    };
    let fields: Value = json::parse(&text, tree.show(file))?;
    let name = fields["name"].as_str().unwrap_or(usual);
    path::check_name(name).at(|| Location::file(tree.show(file)))?;
    Ok(Some(name.into()))
}

/// Those in `plugins/` of a repository that has no marketplace file.
fn unlisted_plugins(tree: &Tree, reader: &Reader) -> Result<Vec<Entry>> {
    let mut entries = Vec::new();
    for usual in tree.folders("plugins", reader)? {
        let folder = format!("plugins/{usual}");
        let manifest = format!("{folder}/{}", MANIFESTS[0]);
        if let Some(name) = stated_name(tree, &manifest, &usual, reader)? {
            entries.push(Entry {
                home: PluginHome::Folder(folder),
                ..Entry::whole(&name, json::Map::new(), Shape::Plugin)
            });
        }
    }
    Ok(entries)
}

fn listed_entries(source: &Source, file: &str, text: &str) -> Result<Vec<Entry>> {
    let file = source.tree.show(file);
    let market: Marketplace = json::parse(text, &file)?;
    let plugin_root = market.metadata["pluginRoot"].as_str().unwrap_or(".");

    let mut entries = Vec::new();
    for (index, fields) in market.plugins.into_iter().enumerate() {
        let name = match fields.get("name") {
            Some(Value::String(name)) if !name.is_empty() => name.clone(),
            _ => bail!(
                Diagnostic::new(Code::Missing, "a plugin has no `name`")
                    .at(Location::file(&file))
                    .help("give it one")
            ),
        };
        path::check_name(&name).at(|| {
            let line = locate::in_json(text, &["plugins", &index.to_string(), "name"]);
            Location::line(&file, line)
        })?;

        let home = home(&fields, plugin_root, &source.name)
            .unwrap_or_else(|error| PluginHome::Unsupported(error.into()));
        entries.push(Entry {
            name,
            fields,
            home,
            shape: Shape::Plugin,
        });
    }
    Ok(entries)
}

fn home(fields: &json::Map, plugin_root: &str, market: &str) -> Result<PluginHome> {
    let source = fields.get("source").unwrap_or(&Value::Null);
    let local = source["path"]
        .as_str()
        .filter(|_| source["source"] == "local");
    if let Some(folder) = source.as_str().or(local) {
        let folder = if folder.starts_with('.') {
            inner_folder(folder)?
        } else {
            inner_folder(&format!("{plugin_root}/{folder}"))?
        };
        return Ok(PluginHome::Folder(folder));
    }

    let text = |key: &str| source[key].as_str();
    let url = match (text("source"), text("repo").or(text("url"))) {
        (Some("github" | "git-subdir" | "url"), Some(repository))
            if !repository.contains(':') && !repository.starts_with(['/', '.']) =>
        {
            spec::github(repository)
        }
        (Some("git-subdir" | "url"), Some(url)) => {
            git::remember_credentials(url);
            git::public(url)
        }
        _ => {
            let message = format!("its source, {}, is not in git", source["source"]);
            bail!(Diagnostic::new(Code::Invalid, message));
        }
    };
    let path = text("path").map(inner_folder).transpose()?;
    let carried = CARRIED_KEYS
        .iter()
        .filter_map(|&key| Some((key.to_owned(), fields.get(key)?.clone())));

    Ok(PluginHome::Remote(SourceSpec {
        url: Some(url),
        reference: text("sha").or(text("ref")).map(str::to_owned),
        path: path.filter(|path| !path.is_empty()),
        via: Some(market.into()),
        plugin: Some(carried.collect()),
        ..SourceSpec::default()
    }))
}

/// A checked relative path; empty for the folder itself.
pub fn inner_folder(given: &str) -> Result<String> {
    let is_itself =
        !given.starts_with('/') && given.split('/').all(|part| matches!(part, "" | "."));
    if is_itself {
        Ok(String::new())
    } else {
        Ok(RelPath::new(given)?.to_string())
    }
}
