//! What a project has that could be used.
//!
//! The log notes it, so that nothing is called unused before it was there.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use serde::Serialize;
use strum::Display;
use walkdir::WalkDir;

use super::{DAY_SECONDS, days_ago};
use crate::base::disk::{self, Reader, Stamp};
use crate::base::path::RelPath;
use crate::base::{frontmatter, json, parallel, text};
use crate::clients::claude::{MCP_FILE, layout};
use crate::model::item::Kind;
use crate::model::place::Place;
use crate::project::{LOCK, Project};

/// In the project's state: the keys as they were last taken.
pub const CACHE: &str = "inventory";

/// The kind of record that shows a thing's use. A command is used as a skill is.
#[derive(Clone, Copy, PartialEq, Display, Serialize)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Category {
    Skill,
    Rule,
    Agent,
    Mcp,
    Hook,
}

impl From<Kind> for Category {
    fn from(kind: Kind) -> Self {
        match kind {
            Kind::Skill | Kind::Command => Self::Skill,
            Kind::Rule => Self::Rule,
            Kind::Agent => Self::Agent,
        }
    }
}

pub struct Usable {
    pub category: Category,
    pub name: String,
    /// As `exclude` would name it. A hook has none.
    pub address: Option<String>,
    /// The Markdown file that defines it.
    file: Option<PathBuf>,
}

/// What a definition brings into a session.
#[derive(Default)]
pub struct Footprint {
    /// What it adds to every request.
    pub tokens: usize,
    /// The skills that an agent starts with. No event shows their use.
    pub preloads: Vec<String>,
}

impl Usable {
    pub fn hook(id: String) -> Self {
        Self {
            category: Category::Hook,
            name: id,
            address: None,
            file: None,
        }
    }

    pub fn key(&self) -> String {
        key(self.category, &self.name)
    }

    /// This reads the definition, which the start of a session has no time for.
    pub fn footprint(&self, reader: &Reader) -> Footprint {
        let Some(file) = &self.file else {
            return Footprint::default();
        };
        let source = read(file, reader);
        let fields = frontmatter::fields(&source);
        let field = |key: &str| fields.get(key).map(json::plain).unwrap_or_default();

        let tokens = match self.category {
            Category::Rule if fields.contains_key("paths") => 0,
            Category::Rule => text::tokens(frontmatter::split(&source).1),
            _ => text::tokens(&[self.name.clone(), field("description"), field("tools")].concat()),
        };
        let preloads = fields.get("skills").map(frontmatter::list);
        Footprint {
            tokens,
            preloads: preloads.unwrap_or_default(),
        }
    }
}

/// How the log names a thing.
pub fn key(category: Category, name: &str) -> String {
    if category == Category::Mcp {
        // Each client spells a server's name in its own way; `_` for every sign fits them all.
        return format!("{category}:{}", mcp_name(name).replace('-', "_"));
    }
    format!("{category}:{name}")
}

/// A server's name as it stands in the names of its tools.
pub fn mcp_name(server: &str) -> String {
    server.replace(|c: char| !c.is_ascii_alphanumeric() && c != '-', "_")
}

/// All but the hooks, hand-made things included. What cannot be read is for `doctor` to report.
pub fn take(project: &Project, reader: &Reader) -> Vec<Usable> {
    let home = project.path(".claude");
    let mut files = Vec::new();
    for kind in Kind::ALL {
        let depth = if kind == Kind::Skill { 2 } else { 8 };
        let walk = WalkDir::new(home.join(kind.folder()))
            .follow_links(true)
            .max_depth(depth)
            .sort_by_file_name();
        for entry in walk.into_iter().flatten() {
            if entry.file_type().is_file() {
                files.push(entry.into_path());
            }
        }
    }
    let define = |file: &PathBuf| defined_in(file.clone(), &home, reader);
    let defined = parallel::map(&files, 4 * parallel::FILES, define).into_iter();
    defined.flatten().chain(servers(project, reader)).collect()
}

/// The key of each thing that `take` finds, on a line of its own.
///
/// With thousands of things that takes many times as long as all else at the start of a session. So
/// the lines are kept until the next day, or until the lock or one of the folders changes. A change
/// deeper down is logged a day late, which can only make a thing look less idle.
pub fn keys(project: &Project, reader: &Reader) -> String {
    let folders = Kind::ALL.map(|kind| format!(".claude/{}", kind.folder()));
    let mut version = format!("{} {}", project.root.display(), days_ago(0) / DAY_SECONDS);
    for path in folders.iter().map(String::as_str).chain([LOCK, MCP_FILE]) {
        let stamp = project.path(path).metadata().map(|meta| Stamp::of(&meta));
        version.extend([" ", &stamp.unwrap_or_default().changed.to_string()]);
    }
    version.push('\n');

    let file = project.state(CACHE);
    let mut kept = fs::read_to_string(&file).unwrap_or_default();
    if kept.starts_with(&version) {
        kept.drain(..version.len());
        return kept;
    }
    let keys: BTreeSet<String> = take(project, reader).iter().map(Usable::key).collect();
    let lines: String = keys.iter().flat_map(|key| [key, "\n"]).collect();
    // One that cannot be written costs only time.
    _ = disk::write(&file, &(version + &lines).into(), false);
    lines
}

/// `home` is where `.claude/` is on disk, which for the user tier can be anywhere.
fn defined_in(file: PathBuf, home: &Path, reader: &Reader) -> Option<Usable> {
    let inner = RelPath::below(home, &file).ok()?;
    let path = RelPath::known(".claude").join(&inner).ok()?;
    let (kind, file_name) = layout::item_at(&path)?;
    let name = match kind {
        Kind::Agent => frontmatter::fields(&read(&file, reader))
            .get("name")
            .map_or_else(|| file_name.into(), json::plain),
        Kind::Command => file_name.replace('/', ":"),
        Kind::Skill | Kind::Rule => file_name.into(),
    };
    Some(Usable {
        category: kind.into(),
        name,
        address: Some(path.trim_end_matches("/SKILL.md").into()),
        file: Some(file),
    })
}

fn servers(project: &Project, reader: &Reader) -> Vec<Usable> {
    let source = read(&project.path(MCP_FILE), reader);
    let config: json::Map = json::parse(&source, MCP_FILE).unwrap_or_default();
    let Some(servers) = config.get("mcpServers").and_then(|map| map.as_object()) else {
        return Vec::new();
    };
    let server = |name: &String| Usable {
        category: Category::Mcp,
        name: name.clone(),
        address: Some(format!("{MCP_FILE}#{}", Place::key(&["mcpServers", name]))),
        file: None,
    };
    servers.keys().map(server).collect()
}

fn read(file: &Path, reader: &Reader) -> String {
    reader.text(file).ok().flatten().unwrap_or_default()
}
