//! What a project has that could be used. The log notes it, so that nothing is called unused before it was there.

use crate::base::disk::Reader;
use crate::base::path::RelPath;
use crate::base::{frontmatter, json};
use crate::clients::claude::layout;
use crate::model::item::Kind;
use crate::project::Project;

#[derive(Default)]
pub struct Item {
    /// The type of the event that shows its use.
    pub kind: &'static str,
    pub name: String,
    /// As `exclude` would name it.
    pub address: String,
    /// What it adds to every request.
    pub context_bytes: usize,
    /// The skills that an agent starts with. No event shows their use.
    pub preloads: Vec<String>,
}

impl Item {
    pub fn key(&self) -> String {
        key(self.kind, &self.name)
    }
}

/// Each client spells an MCP server's name in its own way; `_` for every other sign fits them all.
pub fn key(kind: &str, name: &str) -> String {
    if kind == "mcp" {
        format!("mcp:{}", mcp_name(name).replace('-', "_"))
    } else {
        [kind, ":", name].concat()
    }
}

/// Hand-made things count too. What cannot be read is `doctor`'s business.
pub fn take(project: &Project, reader: &Reader) -> Vec<Item> {
    let mut items = Vec::new();
    for folder in Kind::ALL.map(|kind| format!(".claude/{}", kind.folder())) {
        let root = project.path(&folder);
        let walk = walkdir::WalkDir::new(&root)
            .follow_links(true)
            .max_depth(if folder.ends_with("skills") { 2 } else { 8 })
            .sort_by_file_name();
        for entry in walk
            .into_iter()
            .flatten()
            .filter(|entry| entry.file_type().is_file())
        {
            let Ok(path) = RelPath::below(&root, entry.path())
                .and_then(|rest| RelPath::new(&folder)?.join(&rest))
            else {
                continue;
            };
            let Some((kind, name)) = layout::item_at(&path) else {
                continue;
            };
            let text = reader.text(entry.path()).ok().flatten().unwrap_or_default();
            let fields = frontmatter::fields(&text);
            let field = |key: &str| fields.get(key).map(json::plain);
            let name = field("name")
                .filter(|_| kind == Kind::Agent)
                .unwrap_or_else(|| {
                    if kind == Kind::Command {
                        name.replace('/', ":")
                    } else {
                        name.into()
                    }
                });
            let context_bytes = match kind {
                Kind::Rule if fields.contains_key("paths") => 0,
                Kind::Rule => frontmatter::split(&text).1.len(),
                _ => {
                    name.len()
                        + ["description", "tools"]
                            .into_iter()
                            .filter_map(field)
                            .map(|text| text.len())
                            .sum::<usize>()
                }
            };
            let address = path.trim_end_matches("/SKILL.md").into();
            items.push(Item {
                kind: if kind == Kind::Command {
                    "skill"
                } else {
                    kind.noun()
                },
                name,
                address,
                context_bytes,
                preloads: fields
                    .get("skills")
                    .map(frontmatter::list)
                    .unwrap_or_default(),
            });
        }
    }
    let config = reader
        .text(&project.path(".mcp.json"))
        .ok()
        .flatten()
        .and_then(|text| json::parse::<json::Map>(&text, "").ok());
    for name in config
        .iter()
        .filter_map(|config| config.get("mcpServers")?.as_object())
        .flat_map(json::Map::keys)
    {
        let address = format!(
            ".mcp.json#{}",
            crate::model::place::Place::key(&["mcpServers", name])
        );
        items.push(Item {
            kind: "mcp",
            name: name.clone(),
            address,
            ..Item::default()
        });
    }
    items
}

/// A server's name as it stands in the names of its tools.
pub fn mcp_name(server: &str) -> String {
    server.replace(|c: char| !c.is_ascii_alphanumeric() && c != '-', "_")
}
