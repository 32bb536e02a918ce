//! What the project has made by hand for Claude Code, as items for the other targets.

use std::collections::BTreeSet;

use anyhow::Result;
use serde_json::Value;

use super::exclude;
use crate::base::json;
use crate::base::path::RelPath;
use crate::clients::ClientId;
use crate::clients::claude::MCP_FILE;
use crate::model::item::{Body, Item, Kind, McpServer, Scope};
use crate::model::output::{HAND_MADE, Origin, Output, Part, Role};
use crate::model::slot::Slot;
use crate::resolve::Resolved;
use crate::source::tree::Tree;

const HOME: &str = ".claude";

/// All but what lies at the place of one of the `installed` items, or is left of a former one.
/// There are none where Claude Code is the only target.
pub fn items(installed: &[Item], resolved: &Resolved) -> Result<Vec<Item>> {
    if resolved.intent.clients() == [ClientId::CLAUDE] {
        return Ok(Vec::new());
    }
    let lock = resolved.lock()?;
    let mut taken: BTreeSet<Slot> = lock.slots().collect();
    for item in installed {
        taken.extend(exclude::address(item)?);
    }

    let mut items = Vec::new();
    for item in files(resolved, &taken)?
        .into_iter()
        .chain(servers(resolved)?)
    {
        if exclude::address(&item)?.is_some_and(|slot| !taken.contains(&slot)) {
            items.push(item);
        }
    }
    Ok(items)
}

/// Whether a client would write one of them where it lies already.
pub fn is_the_original(output: &Output) -> bool {
    let path = &output.slot.path;
    output.origin.is_hand_made() && (path.inside(HOME).is_some() || **path == *MCP_FILE)
}

fn origin(from: String) -> Origin {
    let part = Part {
        role: Role::Copy,
        lines: None,
        from,
        source: HAND_MADE.into(),
        facet: None,
    };
    Origin {
        source: Some(HAND_MADE.into()),
        parts: [part].into(),
        ..Origin::default()
    }
}

/// What git ignores is one person's, and stays so.
fn files(resolved: &Resolved, taken: &BTreeSet<Slot>) -> Result<Vec<Item>> {
    let reader = &resolved.reader;
    let Some(tree) = Tree::folder(&resolved.project.path(HOME), HOME, reader)? else {
        return Ok(Vec::new());
    };
    let mut items = Vec::new();
    for kind in Kind::ALL {
        for file in tree.files(kind.folder(), reader)? {
            let path = file.under(kind.folder());
            if !taken.contains(&path.under(HOME).into()) {
                let data = tree.listed_data(&path, reader)?;
                items.push(Item::from_file(
                    &path,
                    data,
                    Scope::Project,
                    origin(tree.show(&path)),
                ));
            }
        }
    }
    items.retain(|item| !matches!(item.body, Body::Asset(_)));
    Ok(items)
}

fn servers(resolved: &Resolved) -> Result<Vec<Item>> {
    let text = resolved
        .reader
        .text(&resolved.project.path(&RelPath::known(MCP_FILE)))?;
    let Some(text) = text.filter(|text| !text.trim().is_empty()) else {
        return Ok(Vec::new());
    };
    let file: Value = json::parse(&text, MCP_FILE)?;
    let mut items = Vec::new();
    for (name, given) in file["mcpServers"].as_object().into_iter().flatten() {
        if let Ok(definition) = serde_json::from_value(given.clone()) {
            let off_for = Vec::new();
            items.push(Item {
                name: name.clone(),
                scope: Scope::Project,
                origin: origin(MCP_FILE.into()).into(),
                body: Body::Server(
                    McpServer {
                        definition,
                        off_for,
                    }
                    .into(),
                ),
            });
        }
    }
    Ok(items)
}
