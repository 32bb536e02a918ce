//! The Markdown of a rule, skill, agent or command, and what its frontmatter means.

use std::borrow::Cow;
use std::sync::OnceLock;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::permission_rule::PermissionRule;
use super::tool_name::ToolName;
use crate::base::disk::FileData;
use crate::base::text::SEPARATOR;
use crate::base::{decode, frontmatter, json, yaml};

/// Each sign, and how a message names it.
const CLAUDES_SYNTAX: [(&str, &str); 5] = [
    ("$ARGUMENTS", "`$ARGUMENTS`"),
    ("${CLAUDE_SKILL_DIR}", "`${CLAUDE_SKILL_DIR}`"),
    (" !`", "inline shell"),
    ("\n!`", "inline shell"),
    ("```!", "inline shell"),
];

/// Keeps its bytes beside its fields, so that a client that reads this format gets it unchanged.
pub struct Document {
    pub data: FileData,
    /// Those of a copied file are parsed only if a client asks for one.
    fields: OnceLock<json::Map>,
    has_strict_head: OnceLock<bool>,
    claudes_syntax: OnceLock<Vec<&'static str>>,
}

impl Document {
    /// A file that defines an item is always read whole: see `item::is_main_file`.
    pub fn copied(data: FileData) -> Self {
        Self {
            data,
            fields: OnceLock::new(),
            has_strict_head: OnceLock::new(),
            claudes_syntax: OnceLock::new(),
        }
    }

    /// `text` was printed from `fields`.
    pub fn composed(text: String, fields: json::Map) -> Self {
        Self {
            data: text.into(),
            has_strict_head: (!fields.is_empty()).into(),
            fields: fields.into(),
            claudes_syntax: OnceLock::new(),
        }
    }

    fn text(&self) -> Cow<'_, str> {
        let blob = self.data.in_memory();
        decode::readable(blob.map_or(&[], |blob| &blob.bytes))
    }

    /// Whether it has frontmatter that is YAML as it stands, in plain UTF-8.
    pub fn has_strict_head(&self) -> bool {
        *self.has_strict_head.get_or_init(|| {
            let blob = self.data.in_memory();
            let text = blob.and_then(|blob| str::from_utf8(&blob.bytes).ok());
            let head = text.and_then(|text| frontmatter::split(text).0);
            head.is_some_and(|head| yaml::parse_loosely(head, "").is_ok())
        })
    }

    pub fn fields(&self) -> &json::Map {
        self.fields
            .get_or_init(|| frontmatter::fields(&self.text()))
    }

    /// A field of the frontmatter. One that is left empty counts as absent.
    pub fn field(&self, key: &str) -> Option<&Value> {
        self.fields().get(key).filter(|value| !value.is_null())
    }

    pub fn text_field(&self, key: &str) -> Option<&str> {
        self.field(key)?.as_str()
    }

    fn list_field(&self, key: &str) -> Vec<String> {
        self.field(key).map(frontmatter::list).unwrap_or_default()
    }

    /// Whether a field is given, and is not `false`.
    pub fn switches_on(&self, key: &str) -> bool {
        self.field(key).is_some_and(|value| *value != false)
    }

    /// What follows the frontmatter, trimmed.
    pub fn body(&self) -> String {
        frontmatter::split(&self.text()).1.trim().into()
    }

    /// The names of what the body has that only Claude Code expands.
    pub fn claudes_syntax(&self) -> &[&'static str] {
        self.claudes_syntax.get_or_init(|| {
            let body = format!("\n{}", self.body());
            let found = CLAUDES_SYNTAX
                .iter()
                .filter(|(sign, _)| body.contains(sign));
            let mut names: Vec<_> = found.map(|(_, name)| *name).collect();
            names.dedup();
            names
        })
    }
}

pub struct Rule {
    pub document: Document,
}

impl Rule {
    /// The globs of the files that it is about. Without any, it is always loaded.
    pub fn paths(&self) -> Vec<String> {
        self.document.list_field("paths")
    }
}

pub struct Agent {
    pub document: Document,
}

impl Agent {
    /// The name by which it is called, where its frontmatter gives one.
    pub fn name(&self) -> Option<&str> {
        self.document.text_field("name")
    }

    pub fn description(&self) -> Option<&str> {
        self.document.text_field("description")
    }

    /// `None` where it runs on its caller's model.
    pub fn model(&self) -> Option<&str> {
        self.document
            .text_field("model")
            .filter(|model| *model != "inherit")
    }

    pub fn has_mode_or_hooks(&self) -> bool {
        self.document.field("permissionMode").is_some() || self.document.field("hooks").is_some()
    }

    pub fn tools(&self) -> ToolAccess {
        let allowed = self.document.list_field("tools");
        ToolAccess {
            allows_all: self.document.field("tools").is_none() || allowed == ["*"],
            allowed,
            denied: self.document.list_field("disallowedTools"),
        }
    }

    /// See `own_instructions`.
    pub fn instructions_in(markdown: String) -> String {
        Self {
            document: Document::copied(markdown.into()),
        }
        .own_instructions()
    }

    /// Its text without the section that tells it to hand its work to another client. That is for
    /// the other client, which must do the work itself.
    pub fn own_instructions(&self) -> String {
        // The section is told by its text, so that it is also found in an imported or edited agent.
        let is_routing = |section: &str| {
            section.starts_with("## Routing\n") && section.contains("orchex delegate")
        };
        let body = self.document.body();
        if !body.contains("## Routing\n") {
            return body;
        }
        let sections: Vec<&str> = body
            .split(SEPARATOR)
            .filter(|section| !is_routing(section))
            .collect();
        sections.join(SEPARATOR)
    }
}

/// An agent's `tools` and `disallowedTools`. An entry is a tool's name, perhaps with a pattern.
#[derive(Serialize, Deserialize)]
pub struct ToolAccess {
    pub allows_all: bool,
    pub allowed: Vec<String>,
    pub denied: Vec<String>,
}

impl ToolAccess {
    pub fn is_restricted(&self) -> bool {
        !self.allows_all || !self.denied.is_empty()
    }

    /// Whether the agent may use the whole tool, with no pattern that narrows it.
    pub fn allows(&self, tool: &ToolName) -> bool {
        let is_allowed = self.allows_all || self.allowed.iter().any(|entry| names(entry, tool));
        let mut denied = self
            .denied
            .iter()
            .filter_map(|entry| entry.split('(').next());
        is_allowed && !denied.any(|entry| names(entry, tool))
    }

    /// The patterns within which the agent may use a tool.
    pub fn patterns(&self, tool: &ToolName) -> Vec<&str> {
        let rules = self
            .allowed
            .iter()
            .map(|entry| PermissionRule::parse(entry));
        rules
            .filter(|rule| rule.tool == *tool)
            .filter_map(|rule| rule.pattern)
            .collect()
    }
}

/// A server's name stands for all its tools.
fn names(entry: &str, tool: &ToolName) -> bool {
    let tool = tool.as_str();
    let server = entry.strip_suffix("__*").unwrap_or(entry);
    let is_its_server = server.starts_with("mcp__") && tool.starts_with(&format!("{server}__"));
    entry == tool || is_its_server || (entry == "Task" && tool == "Agent")
}
