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
use crate::project::intent::SourceSpec;

const MARKETPLACE: &str = ".claude-plugin/marketplace.json";
pub const PLUGIN: &str = ".claude-plugin/plugin.json";
/// Any of these makes a repository without a manifest a plugin.
const PLUGIN_PARTS: [&str; 5] = [
    "skills",
    "SKILL.md",
    "agents",
    "commands",
    "hooks/hooks.json",
];
/// What a remote plugin's own source keeps of the marketplace's entry.
const CARRIED_KEYS: [&str; 7] = [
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
    /// One skill of a plain repository. It can be installed by name, but is not listed.
    pub is_part: bool,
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
    fn whole(name: &str, fields: json::Map) -> Self {
        Self {
            name: name.into(),
            fields,
            home: PluginHome::Folder(String::new()),
            is_part: false,
        }
    }
}

pub(super) fn entries(source: &Source, reader: &Reader) -> Result<Vec<Entry>> {
    let tree = &source.tree;
    if tree.root().is_none() {
        return Ok(Vec::new());
    }
    if let Some(fields) = &source.plugin {
        return Ok(vec![Entry::whole(&source.name, fields.clone())]);
    }
    if let Some(text) = tree.text(&RelPath::known(MARKETPLACE), reader)? {
        return listed_entries(source, &text);
    }
    if let Some(text) = tree.text(&RelPath::known(PLUGIN), reader)? {
        let fields: Value = json::parse(&text, tree.show(PLUGIN))?;
        let name = fields["name"].as_str().unwrap_or(&source.name);
        path::check_name(name).at(|| Location::file(tree.show(PLUGIN)))?;
        return Ok(vec![Entry::whole(name, json::Map::new())]);
    }
    if is_plain_repository(tree, reader)? {
        return plain_entries(source, reader);
    }
    Ok(Vec::new())
}

fn listed_entries(source: &Source, text: &str) -> Result<Vec<Entry>> {
    let file = source.tree.show(MARKETPLACE);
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
            is_part: false,
        });
    }
    Ok(entries)
}

fn is_plain_repository(tree: &Tree, reader: &Reader) -> Result<bool> {
    if tree.node("facets", reader)? != Node::Absent {
        return Ok(false);
    }
    for part in PLUGIN_PARTS {
        if tree.node(part, reader)? != Node::Absent {
            return Ok(true);
        }
    }
    Ok(false)
}

/// The whole repository, and each of its skills.
fn plain_entries(source: &Source, reader: &Reader) -> Result<Vec<Entry>> {
    let mut entries = vec![Entry::whole(&source.name, json::Map::new())];
    for skill in source.tree.folders("skills", reader)? {
        let folder = format!("skills/{skill}");
        if skill != source.name
            && source.tree.node(&format!("{folder}/SKILL.md"), reader)? != Node::Absent
        {
            entries.push(Entry {
                name: skill,
                fields: json::Map::new(),
                home: PluginHome::Folder(folder),
                is_part: true,
            });
        }
    }
    Ok(entries)
}

fn home(fields: &json::Map, plugin_root: &str, market: &str) -> Result<PluginHome> {
    let source = fields.get("source").unwrap_or(&Value::Null);
    if let Some(folder) = source.as_str() {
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
