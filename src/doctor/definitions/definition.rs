//! A skill, agent, command or rule, as the client loads it.

use crate::base::{frontmatter, json, locate, yaml};
use crate::doctor::file::File;
use crate::doctor::finding::Site;
use crate::model::item::Kind;

/// The client cuts a description after this many characters.
pub const DESCRIPTION_LIMIT: usize = 1536;

pub struct Definition {
    pub kind: Kind,
    pub name: String,
    pub file: File,
    pub fields: json::Map,
}

impl Definition {
    pub fn description(&self) -> Option<&str> {
        let description = self.fields.get("description")?.as_str();
        description.map(str::trim).filter(|text| !text.is_empty())
    }

    pub fn body(&self) -> &str {
        frontmatter::split(self.file.content()).1
    }

    /// Whether the model is told of it.
    pub fn is_offered(&self) -> bool {
        self.fields
            .get("disable-model-invocation")
            .is_none_or(|value| json::plain(value) != "true")
    }

    /// Whether it is a rule that loads only for some files.
    pub fn is_scoped_rule(&self) -> bool {
        let paths = self.fields.get("paths");
        self.kind == Kind::Rule && paths.is_some_and(|paths| !frontmatter::list(paths).is_empty())
    }

    /// The line of a field, or else line 1.
    pub fn locate(&self, key: &str) -> Site {
        let head = frontmatter::split(self.file.content())
            .0
            .unwrap_or_default();
        // The opening fence is line 1.
        let line = line_in_head(head, key).map_or(1, |line| line + 1);
        self.file.site.on_line(line)
    }
}

fn line_in_head(head: &str, key: &str) -> Option<usize> {
    match yaml::parse::<json::Map>(head, "frontmatter") {
        Ok(fields) if fields.contains_key(key) => Some(locate::in_yaml(head, &[key])),
        Ok(_) => None,
        // The client also reads frontmatter that is not YAML, where the parser cannot be asked.
        Err(_) => {
            let start = format!("{key}:");
            let index = head.lines().position(|line| line.starts_with(&start))?;
            Some(index + 1)
        }
    }
}
