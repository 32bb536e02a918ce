//! One desired file or entry, and where it came from.

use std::ops::Range;
use std::sync::Arc;

use serde_json::Value;

use super::place::Place;
use super::slot::Slot;
use crate::base::diagnostic::Location;
use crate::base::disk::FileData;
use crate::base::path::RelPath;
use crate::base::{json, text};

/// Stands in the place of a source. None can have this name.
pub const HAND_MADE: &str = "(hand-made)";

#[derive(Clone)]
pub struct Output {
    pub slot: Slot,
    pub content: Content,
    pub origin: Arc<Origin>,
}

#[derive(Clone, PartialEq)]
pub enum Content {
    File(FileData),
    /// Written once, where there is no such file.
    Seed(FileData),
    Entry(Value),
}

/// An item shares it with its outputs.
#[derive(Clone, Default)]
pub struct Origin {
    /// `None` for what belongs to no package.
    pub package: Option<String>,
    /// `None` for what orchex itself adds.
    pub source: Option<String>,
    /// The name of the composition behind it.
    pub composition: Option<String>,
    /// The composition's file, or the path that a manifest lists, as messages name it. All that
    /// has the same is built in one go.
    pub build: Option<Arc<str>>,
    pub parts: Vec<Part>,
    /// The variables that were filled in.
    pub values: Vec<Filled>,
    /// The text of a composed file before that.
    pub unfilled: Option<Arc<str>>,
}

/// The value that a variable has in an output.
#[derive(Clone, PartialEq)]
pub struct Filled {
    pub name: String,
    pub value: String,
    pub giver: Giver,
    pub at: Location,
}

/// Who gave a variable its value.
#[derive(Clone, PartialEq)]
pub enum Giver {
    /// By its folder.
    Scope(String),
    Project,
    /// The package's manifest.
    Default,
}

/// A run of lines in an output.
#[derive(Clone)]
pub struct Part {
    pub role: Role,
    /// Counted from 0; `None` for the whole file.
    pub lines: Option<Range<usize>>,
    /// The file that it came from, as messages name it.
    pub from: String,
    pub source: String,
    /// Its path among the facets, if it is one.
    pub facet: Option<RelPath>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Frontmatter,
    Facet,
    /// Lines within the facet before it, which that takes from the one it overrides.
    Inherited,
    InlineInstruction,
    Links,
    Copy,
}

impl Origin {
    /// For an output in another format. Its lines have moved, so an edit of it cannot be carried
    /// back to a facet.
    pub fn translated(&self) -> Self {
        let parts = self.parts.iter().map(|part| Part {
            lines: None,
            ..part.clone()
        });
        Self {
            package: self.package.clone(),
            source: self.source.clone(),
            composition: None,
            build: self.build.clone(),
            parts: parts.collect(),
            values: self.values.clone(),
            unfilled: None,
        }
    }

    /// Whether it is a file of the project's `.claude/` that no source stands behind.
    pub fn is_hand_made(&self) -> bool {
        self.source.as_deref() == Some(HAND_MADE)
    }

    /// The last facet of the text, which is the instruction wherever there is one.
    pub fn main_facet(&self) -> String {
        let last = self.parts.iter().rfind(|part| part.role != Role::Links);
        match last.and_then(|part| part.facet.as_ref()) {
            Some(facet) => ["facets/", facet].concat(),
            None => String::new(),
        }
    }

    pub fn describe(&self) -> String {
        let owner = match &self.package {
            Some(package) => format!("package `{package}`"),
            None => "no package".into(),
        };
        match self.parts.first() {
            Some(part) => format!("{owner} ({})", part.from),
            None => owner,
        }
    }
}

/// Enough to tell whether a part has changed; the file's own hash is what decides ownership.
pub fn part_hash(part: &str) -> String {
    text::hash(part.trim().as_bytes())[..6].into()
}

impl Output {
    pub fn file(path: RelPath, data: impl Into<FileData>, origin: impl Into<Arc<Origin>>) -> Self {
        Self {
            slot: path.into(),
            content: Content::File(data.into()),
            origin: origin.into(),
        }
    }

    pub fn entry(
        path: RelPath,
        place: Place,
        value: Value,
        origin: impl Into<Arc<Origin>>,
    ) -> Self {
        Self {
            slot: Slot {
                path,
                place: Some(place),
            },
            content: Content::Entry(value),
            origin: origin.into(),
        }
    }

    pub fn data(&self) -> Option<&FileData> {
        match &self.content {
            Content::File(data) | Content::Seed(data) => Some(data),
            Content::Entry(_) => None,
        }
    }

    /// Of a composed file.
    pub fn text(&self) -> Option<&str> {
        str::from_utf8(&self.data()?.in_memory()?.bytes).ok()
    }

    pub fn hash(&self) -> String {
        match &self.content {
            Content::File(data) | Content::Seed(data) => data.hash(),
            Content::Entry(value) => json::hash(value),
        }
    }

    /// The hash of each part of a composed file, between spaces, as the lock keeps them.
    pub fn part_hashes(&self) -> String {
        let ranges: Vec<_> = self
            .origin
            .parts
            .iter()
            .filter_map(|part| part.lines.clone())
            .collect();
        if ranges.is_empty() {
            return String::new();
        }
        let lines: Vec<&str> = self
            .text()
            .unwrap_or_default()
            .split_inclusive('\n')
            .collect();
        let hashes: Vec<String> = ranges
            .into_iter()
            .map(|range| part_hash(&lines.get(range).unwrap_or_default().concat()))
            .collect();
        hashes.join(" ")
    }
}
