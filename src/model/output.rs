//! One desired file or entry, and where it came from.

use std::ops::Range;

use serde_json::Value;

use crate::base::disk::Blob;
use crate::base::path::RelPath;
use crate::base::{json, text};
use crate::catalog::package::Package;
use crate::model::place::Place;
use crate::model::slot::Slot;

#[derive(Clone)]
pub struct Output {
    pub slot: Slot,
    pub content: Content,
    pub origin: Origin,
}

#[derive(Clone, PartialEq)]
pub enum Content {
    File(Blob),
    /// Written once, where there is no such file.
    Seed(Blob),
    Entry(Value),
}

#[derive(Clone, Default)]
pub struct Origin {
    /// `None` for what belongs to no package.
    pub package: Option<String>,
    /// `None` for what orchex itself adds.
    pub source: Option<String>,
    /// The name of the composition behind it.
    pub composition: Option<String>,
    pub parts: Vec<Part>,
}

/// A run of lines in an output.
#[derive(Clone)]
pub struct Part {
    pub role: Role,
    /// Counted from 0; `None` for the whole file.
    pub lines: Option<Range<usize>>,
    /// The file that it came from, as messages name it, and its source.
    pub from: String,
    pub source: String,
    /// Its path among the facets, if it is one.
    pub facet: Option<RelPath>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Frontmatter,
    Facet,
    InlineInstruction,
    Links,
    Copy,
}

impl Origin {
    pub fn of(package: &Package) -> Self {
        Self {
            package: Some(package.name.clone()),
            source: Some(package.source.name.clone()),
            ..Self::default()
        }
    }

    pub fn copied(package: &Package, from: String) -> Self {
        let part = Part {
            role: Role::Copy,
            lines: None,
            from,
            source: package.source.name.clone(),
            facet: None,
        };
        Self {
            parts: vec![part],
            ..Self::of(package)
        }
    }

    /// The instruction, as a rule.
    pub fn main_facet(&self) -> String {
        let last = self
            .parts
            .iter()
            .rfind(|part| part.role != Role::Links)
            .and_then(|part| part.facet.as_ref());
        last.map(|facet| format!("facets/{facet}"))
            .unwrap_or_default()
    }

    pub fn describe(&self) -> String {
        let owner = self
            .package
            .as_ref()
            .map_or("no package".into(), |package| {
                format!("package `{package}`")
            });
        self.parts
            .first()
            .map_or_else(|| owner.clone(), |part| format!("{owner} ({})", part.from))
    }
}

/// Enough to tell whether a part has changed; the file's own hash is what decides ownership.
pub fn part_hash(part: &str) -> String {
    text::hash(part.trim().as_bytes())[..6].into()
}

impl Output {
    pub fn file(path: RelPath, blob: Blob, origin: Origin) -> Self {
        Self {
            slot: path.into(),
            content: Content::File(blob),
            origin,
        }
    }

    pub fn entry(file: &'static str, place: Place, value: Value, origin: Origin) -> Self {
        Self {
            slot: Slot {
                path: RelPath::known(file),
                place: Some(place),
            },
            content: Content::Entry(value),
            origin,
        }
    }

    pub fn blob(&self) -> Option<&Blob> {
        match &self.content {
            Content::File(blob) | Content::Seed(blob) => Some(blob),
            Content::Entry(_) => None,
        }
    }

    pub fn text(&self) -> Option<&str> {
        str::from_utf8(&self.blob()?.bytes).ok()
    }

    pub fn hash(&self) -> String {
        match &self.content {
            Content::File(blob) | Content::Seed(blob) => text::hash(&blob.bytes),
            Content::Entry(value) => json::hash(value),
        }
    }

    pub fn part_hashes(&self) -> String {
        let mut ranges = self
            .origin
            .parts
            .iter()
            .filter_map(|part| part.lines.clone())
            .peekable();
        let text = ranges.peek().and_then(|_| self.text()).unwrap_or_default();
        let starts: Vec<usize> = [0]
            .into_iter()
            .chain(text.match_indices('\n').map(|(at, _)| at + 1))
            .collect();
        let offset = |line: usize| starts.get(line).copied().unwrap_or(text.len());
        let hashes = ranges.map(|range| {
            part_hash(
                text.get(offset(range.start)..offset(range.end))
                    .unwrap_or_default(),
            )
        });
        hashes.collect::<Vec<_>>().join(" ")
    }
}
