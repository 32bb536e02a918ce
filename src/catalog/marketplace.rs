//! Finds the plugins in a source that is a marketplace, one plugin, or a plain repository of skills.

use anyhow::{Context, Result};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::base::disk::Reader;
use crate::base::json;
use crate::base::path::{self, RelPath};
use crate::project::intent::SourceSpec;
use crate::source::tree::Node;
use crate::source::{Source, git, spec};

const MARKETPLACE: &str = ".claude-plugin/marketplace.json";
pub const PLUGIN: &str = ".claude-plugin/plugin.json";

pub struct Entry {
    pub name: String,
    /// What the marketplace says of it.
    pub fields: json::Map,
    pub place: Place,
    /// One skill out of a plain repository: it can be installed by name, and is not listed beside the whole.
    pub is_part: bool,
}

pub enum Place {
    /// Empty for the root.
    Folder(String),
    /// Becomes a pinned source of its own when it is installed.
    Remote(SourceSpec),
    Unsupported(String),
}

#[derive(Deserialize)]
struct Marketplace {
    #[serde(default)]
    plugins: Vec<json::Map>,
    #[serde(default)]
    metadata: Value,
}

pub fn entries(source: &Source, reader: &Reader) -> Result<Vec<Entry>> {
    let tree = &source.tree;
    let whole = |name: &str, fields| Entry {
        name: name.into(),
        fields,
        place: Place::Folder(String::new()),
        is_part: false,
    };
    if tree.root().is_none() {
        return Ok(Vec::new());
    }
    if let Some(fields) = &source.plugin {
        return Ok(vec![whole(&source.name, fields.clone())]);
    }
    if let Some(text) = tree.text(&RelPath::known(MARKETPLACE), reader)? {
        let market: Marketplace = json::parse(&text, tree.show(MARKETPLACE))?;
        let each = market.plugins.into_iter().map(|fields| {
            let name = fields
                .get("name")
                .and_then(Value::as_str)
                .filter(|name| !name.is_empty())
                .map(str::to_owned);
            let name = name.with_context(|| {
                format!(
                    "{}: a plugin has no `name`; give it one",
                    tree.show(MARKETPLACE)
                )
            })?;
            path::check_name(&name).with_context(|| {
                format!(
                    "{}:{}",
                    tree.show(MARKETPLACE),
                    crate::base::text::line_of(&text, &name)
                )
            })?;
            let place = place(
                &fields,
                market.metadata["pluginRoot"].as_str().unwrap_or("."),
                &source.name,
            );
            Ok(Entry {
                place: place.unwrap_or_else(|error| Place::Unsupported(error.to_string())),
                name,
                fields,
                is_part: false,
            })
        });
        return each.collect();
    }
    if let Some(text) = tree.text(&RelPath::known(PLUGIN), reader)? {
        let fields: Value = json::parse(&text, tree.show(PLUGIN))?;
        let name = fields["name"].as_str().unwrap_or(&source.name);
        path::check_name(name).with_context(|| tree.show(PLUGIN))?;
        return Ok(vec![whole(name, json::Map::new())]);
    }
    let has = |path: &str| Ok::<_, anyhow::Error>(tree.node(path, reader)? != Node::Absent);
    if has("facets")?
        || !(has("skills")?
            || has("SKILL.md")?
            || has("agents")?
            || has("commands")?
            || has("hooks/hooks.json")?)
    {
        return Ok(Vec::new());
    }
    let mut entries = vec![whole(&source.name, json::Map::new())];
    for skill in tree.folders("skills", reader)? {
        if skill != source.name && has(&format!("skills/{skill}/SKILL.md"))? {
            entries.push(Entry {
                place: Place::Folder(format!("skills/{skill}")),
                is_part: true,
                ..whole(&skill, json::Map::new())
            });
        }
    }
    Ok(entries)
}

fn place(fields: &json::Map, plugin_root: &str, market: &str) -> Result<Place> {
    let source = fields.get("source").unwrap_or(&Value::Null);
    if let Some(folder) = source.as_str() {
        return Ok(Place::Folder(inner_folder(&if folder.starts_with('.') {
            folder.into()
        } else {
            format!("{plugin_root}/{folder}")
        })?));
    }
    let text = |key: &str| source[key].as_str().map(str::to_owned);
    let url = match (source["source"].as_str(), text("repo").or(text("url"))) {
        (Some("github" | "git-subdir" | "url"), Some(place))
            if !place.contains(':') && !place.starts_with(['/', '.']) =>
        {
            spec::github(&place)
        }
        (Some("git-subdir" | "url"), Some(url)) => git::public(&url),
        _ => anyhow::bail!("its source, {}, is not in git", source["source"]),
    };
    let carried = [
        "skills",
        "agents",
        "commands",
        "hooks",
        "mcpServers",
        "lspServers",
        "strict",
    ];
    Ok(Place::Remote(SourceSpec {
        url: Some(url),
        reference: text("sha").or(text("ref")),
        path: text("path")
            .map(|path| inner_folder(&path))
            .transpose()?
            .filter(|path| !path.is_empty()),
        via: Some(market.into()),
        plugin: Some(
            carried
                .iter()
                .filter_map(|key| Some(((*key).into(), json!(fields.get(*key)?))))
                .collect(),
        ),
        ..SourceSpec::default()
    }))
}

/// A checked relative path, or nothing for the folder itself.
pub fn inner_folder(given: &str) -> Result<String> {
    let is_itself =
        !given.starts_with('/') && given.split('/').all(|part| matches!(part, "" | "."));
    if is_itself {
        Ok(String::new())
    } else {
        Ok(RelPath::new(given)?.to_string())
    }
}
