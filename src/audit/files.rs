//! Finds and parses the files from which a client takes things to run, in every folder.

use std::collections::BTreeSet;

use anyhow::Result;
use ignore::WalkBuilder;
use serde_json::Value;
use walkdir::WalkDir;

use crate::base::decode::Text;
use crate::base::diagnostic::{Code, Diagnostic, Location};
use crate::base::disk::{Reader, TEXT_LIMIT};
use crate::base::locate::Outline;
use crate::base::path::RelPath;
use crate::base::{edit, frontmatter, git, locate, text};
use crate::clients::claude::{LOCAL_SETTINGS, MCP_FILE, SETTINGS};
use crate::project::Project;

pub const CODEX_CONFIG: &str = ".codex/config.toml";
pub const COPILOT_SETTINGS: &str = ".github/copilot/settings.json";
pub const COPILOT_LOCAL_SETTINGS: &str = ".github/copilot/settings.local.json";
pub const GEMINI_SETTINGS: &str = ".gemini/settings.json";

/// Also of clients that orchex does not deliver to, since they run what they find all the same.
const SETTINGS_FILES: [&str; 17] = [
    COPILOT_SETTINGS,
    COPILOT_LOCAL_SETTINGS,
    SETTINGS,
    LOCAL_SETTINGS,
    MCP_FILE,
    CODEX_CONFIG,
    ".codex/hooks.json",
    GEMINI_SETTINGS,
    ".cursor/cli.json",
    ".cursor/hooks.json",
    ".cursor/mcp.json",
    ".github/mcp.json",
    ".vscode/mcp.json",
    ".opencode/opencode.json",
    ".opencode/opencode.jsonc",
    "opencode.json",
    "opencode.jsonc",
];
const CLIENT_FOLDERS: [&str; 9] = [
    ".claude",
    ".agents",
    ".codex",
    ".gemini",
    ".cursor",
    ".opencode",
    ".github/agents",
    ".github/hooks",
    ".github/skills",
];
/// In a client's folder, these hold nothing that this project's sessions load.
const UNLOADED: [&str; 7] = [
    "state",
    "logs",
    "worktrees",
    "facets",
    "patches",
    "node_modules",
    ".git",
];

/// A settings file, or the head of a skill, an agent or a command.
pub struct Config {
    pub path: RelPath,
    pub text: String,
    pub hash: String,
    pub value: Value,
    /// `None` for a head, which is short.
    outline: Option<Outline>,
}

#[derive(Default)]
pub struct Files {
    /// In the order of their paths.
    pub configs: Vec<Config>,
    /// Every file in a client's folder.
    pub all: Vec<RelPath>,
    /// The files that may declare something and cannot be read.
    pub unreadable: Vec<Diagnostic>,
}

impl Files {
    pub fn find(project: &Project, scopes: &[String], reader: &Reader) -> Self {
        let mut found = BTreeSet::new();
        let mut configs = BTreeSet::new();
        for folder in folders(project, scopes) {
            let settings = SETTINGS_FILES.map(|name| RelPath::new(&format!("{folder}{name}")));
            configs.extend(settings.into_iter().flatten());
            for name in CLIENT_FOLDERS {
                let below = files_below(project, &format!("{folder}{name}"));
                let inner = |path: &RelPath| is_config(path.get(folder.len()..).unwrap_or(path));
                configs.extend(below.iter().filter(|path| inner(path)).cloned());
                found.extend(below);
            }
        }

        let mut files = Self {
            all: found.into_iter().collect(),
            ..Self::default()
        };
        for path in configs {
            match Config::read(project, &path, reader) {
                Ok(config) => files.configs.extend(config),
                Err(error) => {
                    let mut fault = Diagnostic::from(error);
                    fault.at.get_or_insert(Location::line(&path, 1));
                    fault
                        .help
                        .get_or_insert("repair the file, or remove it".into());
                    files.unreadable.push(fault);
                }
            }
        }
        files
    }

    pub fn config(&self, path: &str) -> Option<&Config> {
        let index = self
            .configs
            .binary_search_by_key(&path, |config| &*config.path);
        self.configs.get(index.ok()?)
    }
}

/// The root, the scopes, and each folder that git tracks or does not ignore, as prefixes of a path.
fn folders(project: &Project, scopes: &[String]) -> BTreeSet<String> {
    let mut folders = BTreeSet::from([String::new()]);
    if project.is_user_tier() {
        return folders;
    }
    let scopes = scopes.iter().filter_map(|scope| RelPath::new(scope).ok());
    folders.extend(scopes.map(|scope| format!("{scope}/")));

    let walk = WalkBuilder::new(&project.root)
        .standard_filters(false)
        .git_ignore(true)
        .require_git(false)
        .filter_entry(|entry| {
            let name = entry.file_name().to_string_lossy();
            entry.file_type().is_some_and(|kind| kind.is_dir())
                && !matches!(&*name, ".git" | "node_modules")
                && !CLIENT_FOLDERS.contains(&&*name)
                && !entry.path().join(".git").exists()
        })
        .build();
    let below = walk.flatten().filter(|entry| entry.depth() > 0);
    let below = below.filter_map(|entry| RelPath::below(&project.root, entry.path()).ok());
    folders.extend(below.map(|folder| format!("{folder}/")));

    // A file that is committed reaches every clone, whatever `.gitignore` says.
    let question = [
        "ls-files",
        "-z",
        "--cached",
        "--ignored",
        "--exclude-standard",
    ];
    let tracked = git::ask(&project.root, &question, "").unwrap_or_default();
    for file in tracked.split('\0').filter_map(|it| RelPath::new(it).ok()) {
        let is_outside = |folder: &&str| !folder.split('/').any(|it| CLIENT_FOLDERS.contains(&it));
        let above = file.ancestors().skip(1).filter(is_outside);
        folders.extend(above.map(|folder| format!("{folder}/")));
    }
    folders
}

fn files_below(project: &Project, folder: &str) -> Vec<RelPath> {
    let start = project.path(folder);
    // A link is followed as the client follows it, but only so deep: it may lead anywhere.
    let walk = WalkDir::new(&start).follow_links(true).max_depth(8);
    let is_loaded = |entry: &walkdir::DirEntry| {
        entry.depth() != 1 || !UNLOADED.contains(&&*entry.file_name().to_string_lossy())
    };
    let entries = walk.into_iter().filter_entry(is_loaded).flatten();
    entries
        .filter(|entry| entry.file_type().is_file())
        .filter_map(|entry| RelPath::below(&start, entry.path()).ok())
        .filter_map(|inner| RelPath::new(&format!("{folder}/{inner}")).ok())
        .collect()
}

/// `path` starts with the client's folder.
fn is_config(path: &str) -> bool {
    let kind = path.split('/').nth(1).unwrap_or_default();
    let extension = path.rsplit('.').next().unwrap_or_default();
    match kind {
        "skills" => path.ends_with("/SKILL.md"),
        "agents" | "commands" => matches!(extension, "md" | "toml"),
        "hooks" => path.starts_with(".github/") && extension == "json",
        _ => false,
    }
}

impl Config {
    fn read(project: &Project, path: &RelPath, reader: &Reader) -> Result<Option<Self>> {
        let Some(blob) = reader.blob(&project.path(path), TEXT_LIMIT)? else {
            return Ok(None);
        };
        // A stray byte must not hide what the client would still read.
        let text = Text::lossy(&blob.bytes).into_lf();
        let (value, outline) = match &*path.extension() {
            "md" => (read_head(path, &text)?, None),
            "toml" => (
                edit::toml::read(path, &text)?,
                Some(Outline::of_toml(&text)),
            ),
            _ => (
                edit::json::read_with_trailing_commas(path, &text)?,
                Some(Outline::of_json(&text)),
            ),
        };
        Ok(Some(Self {
            path: path.clone(),
            text,
            hash: text::hash(&blob.bytes),
            value,
            outline,
        }))
    }

    /// Whether it is this file of a client, in the root or in a folder below.
    pub fn is(&self, name: &str) -> bool {
        let folder = self.path.strip_suffix(name);
        folder.is_some_and(|folder| folder.is_empty() || folder.ends_with('/'))
    }

    pub fn location(&self, keys: &[&str]) -> Location {
        let line = match &self.outline {
            Some(outline) => outline.line_of(keys),
            None => 1 + locate::in_yaml(frontmatter::split(&self.text).0.unwrap_or(""), keys),
        };
        Location::line(&self.path, line)
    }
}

/// A head that does not parse matters only if it names something that runs.
fn read_head(path: &RelPath, text: &str) -> Result<Value> {
    let head = frontmatter::split(text).0.unwrap_or_default();
    let lower = head.to_lowercase();
    match frontmatter::parse(head) {
        Some(fields) => Ok(fields.into()),
        None if lower.contains("servers") || lower.contains("hooks") => {
            let fault = Diagnostic::new(Code::Syntax, "the frontmatter does not parse");
            Err(fault.at(Location::line(path, 1)).into())
        }
        None => Ok(Value::Null),
    }
}
