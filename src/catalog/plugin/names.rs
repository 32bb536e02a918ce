//! What the items of plugins are called here. The client would call each `PLUGIN:NAME`.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use regex_lite::Regex;

use crate::base::disk::Reader;
use crate::base::frontmatter;
use crate::base::path::RelPath;
use crate::catalog::package::Package;
use crate::model::item::Kind;
use crate::project::intent::Renames;

pub const WORKFLOWS: &str = "workflows";
pub const SERVERS: &str = "mcp_servers";

/// What follows one of these is a task of the project, such as `test:unit`.
const RUNNERS: [&str; 6] = [
    "npm run ", "pnpm ", "yarn ", "bun run ", "rake ", "artisan ",
];

#[derive(Clone)]
pub struct Name {
    pub kind: Kind,
    /// What follows the plugin's name and the colon.
    pub native: String,
    pub local: String,
}

#[derive(Default)]
pub struct Names {
    /// By plugin.
    items: BTreeMap<String, PluginNames>,
    /// The start of the names of a server's tools, in the plugin and here.
    tools: Vec<(String, String)>,
}

#[derive(Default)]
struct PluginNames {
    all: Vec<Name>,
    /// Indexes into `all`. Of two items that the plugin calls alike, the first counts.
    by_native: BTreeMap<String, usize>,
    /// The length of the longest key.
    longest: usize,
}

impl PluginNames {
    fn add(&mut self, name: Name) {
        let index = self.all.len();
        self.by_native.entry(name.native.clone()).or_insert(index);
        self.longest = self.longest.max(name.native.len());
        self.all.push(name);
    }

    /// The item with the longest name that `text` starts with.
    fn at_start_of(&self, text: &str) -> Option<&Name> {
        (0..=self.longest).rev().find_map(|length| {
            let (native, after) = text.split_at_checked(length)?;
            if after.starts_with(is_in_name) {
                return None;
            }
            self.all.get(*self.by_native.get(native)?)
        })
    }
}

impl Names {
    pub fn of(packages: &[Package], renames: &Renames, reader: &Reader) -> Self {
        let mut names = Self::default();
        for package in packages {
            let Some(plugin) = &package.plugin else {
                continue;
            };
            let renamed = |item: String| renames.get(&format!("{}:{item}", package.name)).cloned();
            let mut prefixes = vec![&package.name];
            prefixes.extend(plugin.prefix.iter().filter(|it| **it != package.name));
            let items = items_of(package, &renamed, reader);
            for prefix in prefixes {
                let known = names.items.entry(prefix.clone()).or_default();
                for name in &items {
                    known.add(name.clone());
                }
                for server in package.manifest.mcp_servers.keys() {
                    let local = renamed(format!("{SERVERS}/{server}")).unwrap_or(server.clone());
                    let native = format!("mcp__plugin_{prefix}_{server}");
                    names.tools.push((native, format!("mcp__{local}")));
                }
            }
        }
        names
    }

    /// Each with its plugin.
    pub fn all(&self) -> impl Iterator<Item = (&String, &Name)> {
        let plugins = self.items.iter();
        plugins.flat_map(|(plugin, names)| names.all.iter().map(move |name| (plugin, name)))
    }

    /// The text with each `PLUGIN:NAME` of an item that exists replaced by the name that it has here.
    pub fn follow(&self, text: &str) -> String {
        let mut followed = String::new();
        let mut done = 0;
        for reference in references(text) {
            if reference.start >= done
                && let Some(names) = self.items.get(reference.plugin)
                && let Some(name) = names.at_start_of(reference.rest)
            {
                followed += &text[done..reference.start];
                followed += &name.local;
                done = text.len() - reference.rest.len() + name.native.len();
            }
        }
        followed += &text[done..];
        if followed.contains("mcp__plugin_") {
            for (native, local) in &self.tools {
                followed = replace_tool_names(&followed, native, local);
            }
        }
        followed
    }
}

/// A word and a colon, which may be the start of `PLUGIN:NAME`.
pub struct Reference<'a> {
    start: usize,
    pub plugin: &'a str,
    /// All that follows the colon.
    pub rest: &'a str,
}

pub fn references(text: &str) -> impl Iterator<Item = Reference<'_>> {
    text.match_indices(':').filter_map(|(at, _)| {
        let before = text[..at].trim_end_matches(is_in_name);
        // In JSON, a line break before the word is `\n`.
        let is_escape = before.ends_with('\\') && text[before.len()..].starts_with(['n', 't']);
        let start = before.len() + usize::from(is_escape);
        let rest = &text[at + 1..];
        // Some authors write two colons.
        let rest = rest.strip_prefix(':').unwrap_or(rest);
        let plugin = &text[start..at];
        if plugin.is_empty() || RUNNERS.iter().any(|it| before.ends_with(it)) {
            return None;
        }
        Some(Reference {
            start,
            plugin,
            rest,
        })
    })
}

pub fn is_in_name(c: char) -> bool {
    c.is_ascii_alphanumeric() || matches!(c, '-' | '_')
}

/// `old` and `new` are such as `mcp__docs`. A server whose name only starts alike is left alone.
pub fn replace_tool_names(text: &str, old: &str, new: &str) -> String {
    let mut pieces = text.split(old);
    let mut replaced = pieces.next().unwrap_or_default().to_owned();
    for after in pieces {
        let is_whole = after.starts_with("__") || !after.starts_with(is_in_name);
        replaced += if is_whole { new } else { old };
        replaced += after;
    }
    replaced
}

/// A workflow goes by the name in its `meta`. The match's first group is that name.
pub fn workflow_name(script: &str) -> Option<regex_lite::Match<'_>> {
    static META: LazyLock<Option<Regex>> =
        LazyLock::new(|| Regex::new(r#"(?s)\bmeta\s*=.*?\bname['"]?\s*:\s*['"`]([^'"`]+)"#).ok());
    META.as_ref()?.captures(script)?.get(1)
}

fn items_of(
    package: &Package,
    renamed: &impl Fn(String) -> Option<String>,
    reader: &Reader,
) -> Vec<Name> {
    let text = |file: &RelPath| {
        let text = package.source.tree.text(file, reader);
        text.ok().flatten().unwrap_or_default()
    };
    let mut names = Vec::new();
    for (kind, given) in package.listing().items() {
        if kind == Kind::Rule {
            continue;
        }
        let Ok(file) = package.path(given) else {
            continue;
        };
        let item = package.name_of(kind, &file);
        let (folders, stem) = item.rsplit_once('/').unwrap_or(("", &item));
        let in_folders = |name: &str| {
            let parts = folders.split('/').chain([name]);
            parts
                .filter(|it| !it.is_empty())
                .collect::<Vec<_>>()
                .join(":")
        };
        let fields = frontmatter::fields(&text(&file));
        let stated = fields
            .get("name")
            .and_then(|it| it.as_str())
            .unwrap_or(stem);

        let new = renamed(format!("{}/{item}", kind.folder()));
        let local = match kind {
            Kind::Agent => new.unwrap_or(stated.into()),
            _ => in_folders(new.as_deref().unwrap_or(stem)),
        };
        for native in [in_folders(stated), in_folders(stem)] {
            let local = local.clone();
            names.push(Name {
                kind,
                native,
                local,
            });
        }
    }

    for extra in package.plugin.iter().flat_map(|plugin| &plugin.extras) {
        let script = extra.to.inside(WORKFLOWS).map(|_| text(&extra.from));
        if let Some(native) = script.as_deref().and_then(workflow_name) {
            let native = native.as_str().to_owned();
            let new = renamed(format!("{WORKFLOWS}/{}", extra.to.stem()));
            names.push(Name {
                kind: Kind::Command,
                local: new.unwrap_or(native.clone()),
                native,
            });
        }
    }
    names
}
