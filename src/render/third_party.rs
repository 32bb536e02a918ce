//! What a git source gets to run or grant. The lock lists what was agreed to, so only what is new or changed is asked.

use std::collections::BTreeMap;

use anyhow::Result;
use serde_json::Value;

use super::{Desired, Inputs};
use crate::base::disk::{Blob, Reader};
use crate::base::path::RelPath;
use crate::base::{frontmatter, json, text};
use crate::catalog::package::Package;
use crate::clients::claude::layout;
use crate::model::item::Kind;
use crate::model::output::{Content, Output};
use crate::model::place::Place;
use crate::resolve::config::Config;
use crate::source::Source;

/// Starts a label that ends in a path.
pub const SCRIPT: &str = "script ";
const SCRIPT_EXTENSIONS: &str = "sh bash zsh py js mjs cjs ts rb pl php lua ps1 bat cmd jar wasm";
/// In a package's config, these decide what orchex starts: an MCP server, or a delegated CLI and its access.
const LAUNCHING_KEYS: [&str; 5] = ["command", "args", "env", "flags", "sandbox"];
const GRANTING_FIELDS: [&str; 4] = ["allowed-tools", "hooks", "permissionMode", "mcpServers"];

pub struct Code {
    pub hash: String,
    pub shown: String,
}

/// By source, then by a label that says what it is.
pub type Inventory = BTreeMap<String, BTreeMap<String, Code>>;

fn code(text: String) -> Code {
    Code {
        hash: text::hash(text.as_bytes()),
        shown: text,
    }
}

fn script(path: &RelPath, blob: &Blob) -> Option<Code> {
    // What a hook reads in as code need not look like a script.
    let is_beside_hooks = path.trim_start_matches(".claude/").starts_with("hooks/")
        && !["md", "json"].contains(&&*path.extension());
    let is_script = blob.executable
        || is_beside_hooks
        || blob.bytes.starts_with(b"#!")
        || SCRIPT_EXTENSIONS
            .split(' ')
            .any(|known| known == path.extension());
    is_script.then(|| Code {
        hash: text::hash(&blob.bytes),
        shown: str::from_utf8(&blob.bytes).unwrap_or("(binary)").into(),
    })
}

pub fn inventory(inputs: &Inputs, desired: &Desired) -> Result<Inventory> {
    let mut inventory = Inventory::new();
    for source in inputs
        .catalog
        .sources
        .iter()
        .filter(|source| source.pin.is_some())
    {
        let mut found = BTreeMap::new();
        let packages = inputs
            .packages
            .iter()
            .filter(|package| package.source.name == source.name);
        let shares_helpers = packages
            .clone()
            .any(|package| package.plugin.is_none() && runs_in_place(package));
        for package in packages {
            of_package(package, shares_helpers, inputs, &mut found)?;
        }
        if shares_helpers {
            of_catalog_root(source, &inputs.catalog.reader, &mut found)?;
        }
        // A facet of this source may end up in a composition of another.
        let is_from_here = |output: &&Output| {
            output.origin.source.as_ref() == Some(&source.name)
                || output
                    .origin
                    .parts
                    .iter()
                    .any(|part| part.source == source.name)
        };
        found.extend(
            desired
                .outputs
                .values()
                .filter(is_from_here)
                .filter_map(of_output),
        );
        inventory.extend((!found.is_empty()).then(|| (source.name.clone(), found)));
    }
    Ok(inventory)
}

/// `is_helper`: another package's hooks may use this one's scripts.
fn of_package(
    package: &Package,
    is_helper: bool,
    inputs: &Inputs,
    found: &mut BTreeMap<String, Code>,
) -> Result<()> {
    let (manifest, tree, reader) = (
        &package.manifest,
        &package.source.tree,
        &*inputs.catalog.reader,
    );
    let mut named = Vec::new();
    for (event, hooks) in &manifest.hooks {
        let runs = hooks.iter().filter_map(|hook| {
            Some(format!(
                "on `{}`: {}",
                hook.matcher,
                hook.file.as_ref().or(hook.command.as_ref())?
            ))
        });
        let runs = runs.collect::<Vec<_>>().join("\n");
        named.extend(
            hooks
                .iter()
                .filter_map(|hook| package.path_in("hooks", hook.file.as_ref()?).ok()),
        );
        found.extend(
            (!runs.is_empty()).then(|| (format!("{event} hook of {}", package.name), code(runs))),
        );
    }
    let servers = serde_json::to_string(&manifest.mcp_servers)?;
    if !manifest.mcp_servers.is_empty() {
        found.insert(
            format!("MCP servers of {}", package.name),
            code(servers.clone()),
        );
    }
    let mut config = Config::default();
    config.add_package(package, reader)?;
    let launches = launching("", &config.merged()).join("\n");
    found.extend((!launches.is_empty()).then(|| {
        (
            format!("commands in the config of {}", package.name),
            code(launches),
        )
    }));

    let runs_in_place = runs_in_place(package);
    if package.plugin.is_none() && !runs_in_place && !is_helper {
        return Ok(());
    }
    // A hook or server can run any script of its package, and a plugin's skills can too.
    let command_lines: String = manifest
        .hooks
        .values()
        .flat_map(|hooks| hooks.iter())
        .filter_map(|hook| hook.command.clone())
        .chain([servers])
        .collect();
    for file in tree
        .everything(&package.folder)
        .iter()
        .filter(|file| runs_in_place || !file.starts_with("skills/"))
    {
        let path = package.path(file)?;
        let mut blob = tree.listed_blob(&path, reader)?;
        blob.executable |= named.contains(&path) || command_lines.contains(&format!("/{file}"));
        found.extend(script(file, &blob).map(|code| (format!("{SCRIPT}{path}"), code)));
    }
    Ok(())
}

fn launching(prefix: &str, config: &Value) -> Vec<String> {
    let each = config
        .as_object()
        .into_iter()
        .flatten()
        .flat_map(|(key, value)| {
            if LAUNCHING_KEYS.contains(&&**key) {
                vec![format!("{prefix}{key}: {value}")]
            } else {
                launching(&format!("{prefix}{key}."), value)
            }
        });
    each.collect()
}

fn runs_in_place(package: &Package) -> bool {
    let manifest = &package.manifest;
    !manifest.mcp_servers.is_empty()
        || !manifest.scripts.is_empty()
        || manifest
            .hooks
            .values()
            .any(|hooks| hooks.iter().any(|hook| hook.builtin.is_none()))
}

/// A catalog's hooks get its root, and reach shared helpers through it.
fn of_catalog_root(
    source: &Source,
    reader: &Reader,
    found: &mut BTreeMap<String, Code>,
) -> Result<()> {
    let is_shared = |file: &&RelPath| {
        !["packages/", "facets/", "."]
            .iter()
            .any(|start| file.starts_with(start))
    };
    for path in source.tree.everything("").iter().filter(is_shared) {
        found.extend(
            script(path, &source.tree.listed_blob(path, reader)?)
                .map(|code| (format!("{SCRIPT}{path}"), code)),
        );
    }
    Ok(())
}

fn of_output(output: &Output) -> Option<(String, Code)> {
    let path = &output.slot.path;
    if let (Some(Place::Item(keys, _) | Place::Key(keys)), Content::Entry(value)) =
        (&output.slot.place, &output.content)
    {
        let only_restricts = keys
            .last()
            .is_some_and(|key| key.starts_with("deny") || key == "ask");
        return (path.starts_with(".claude/") && !only_restricts)
            .then(|| (format!("setting {}", output.slot), code(json::plain(value))));
    }
    if layout::item_at(path).is_none_or(|(kind, _)| kind == Kind::Rule) {
        return Some((format!("{SCRIPT}{path}"), script(path, output.blob()?)?));
    }
    // The client may read what we cannot, so a stray byte hides nothing, and a head that does not parse is shown whole.
    let text = &*String::from_utf8_lossy(&output.blob()?.bytes);
    let fields = frontmatter::fields(text);
    let unread = frontmatter::split(text)
        .0
        .filter(|head| frontmatter::parse(head).is_none())
        .map(str::to_owned);
    let grants = GRANTING_FIELDS.iter().filter_map(|key| {
        Some(format!(
            "{key}: {}",
            fields.get(*key).map(Value::to_string)?
        ))
    });
    let shell = text
        .lines()
        .filter(|line| line.contains("!`") || line.trim_start().starts_with("```!"))
        .map(str::to_owned);
    let lines: Vec<String> = grants.chain(unread).chain(shell).collect();
    let hashed = if text.contains("```!") {
        text.into()
    } else {
        lines.join("\n")
    };
    (!lines.is_empty()).then(|| {
        (
            format!("tools and shell in {path}"),
            Code {
                shown: lines.join("\n"),
                ..code(hashed)
            },
        )
    })
}

/// Characters that a reviewer cannot see and a model can, or that reorder what a reviewer sees.
pub fn is_invisible(c: char) -> bool {
    matches!(c, '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{061c}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{2069}' | '\u{feff}' | '\u{e0000}'..='\u{e01ef}')
}

pub fn hidden_text(output: &Output) -> Option<String> {
    let text = output
        .text()
        .or(if let Content::Entry(block) = &output.content {
            block.as_str()
        } else {
            None
        })?
        .trim_start_matches(text::BOM);
    // Joiners belong in emoji and in some scripts, but never after ASCII.
    let is_stray_joiner = |at: usize, c: char| {
        matches!(c, '\u{200c}' | '\u{200d}')
            && text[..at].ends_with(|before: char| before.is_ascii())
    };
    let (at, c) = (!text.is_ascii()).then(|| {
        text.char_indices()
            .find(|&(at, c)| is_invisible(c) || is_stray_joiner(at, c))
    })??;
    Some(format!(
        "{}:{}: invisible or bidirectional Unicode (U+{:04X}) can hide instructions; read its source",
        output.slot.path,
        text::line_at(text, at),
        u32::from(c)
    ))
}
