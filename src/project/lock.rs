//! `.claude/orchestra.lock`: what orchex owns, by hash.
//!
//! Each record spans several lines, so hashes are never on adjacent lines and git merges unrelated
//! changes. `sources` and `packages` come before the records, because a hook reads no further.

use std::collections::BTreeMap;
use std::ops::Not;

use anyhow::{Context, Result, bail};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::intent::FORMAT;
use super::{LOCK, Project, tool_files};
use crate::base::decode::Text;
use crate::base::diagnostic::{Code, Diagnostic, Location};
use crate::base::disk::{FILE_LIMIT, Reader};
use crate::base::path::RelPath;
use crate::base::{conflict, json, locate};
use crate::model::place::Found;
use crate::model::place::Place;
use crate::model::slot::Slot;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Record {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub package: Option<String>,
    pub hash: String,
    /// The main facet of a composed file, for the guard to point at.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub from: String,
    /// Short hashes of the facets in a composed file. By them `facet extract` tells a hand edit
    /// from a newer source.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub parts: String,
    /// The file is written once, and is the user's from then on.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub seed: bool,
    /// The user had the same before orchex came, so it stays when orchex goes.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub adopted: bool,
}

/// A git source as the intent asked for it, and what that was then.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Pin {
    pub url: String,
    #[serde(rename = "ref", skip_serializing_if = "Option::is_none")]
    pub reference: Option<String>,
    /// The tag that a range chose.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tag: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
    pub commit: String,
    pub digest: String,
    /// Whether its submodules are part of it, and of the digest.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub submodules: bool,
    /// The packages that bring this source. It is empty for one that the intent lists.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub brought_by: Vec<String>,
}

impl Pin {
    pub fn short(&self) -> String {
        self.commit.chars().take(12).collect()
    }

    pub fn describe(&self) -> String {
        if let (Some(tag), Some(range)) = (&self.tag, &self.reference) {
            return format!("{tag} ({range}, {})", self.short());
        }
        let named = self
            .reference
            .as_ref()
            .filter(|name| !self.commit.starts_with(*name));
        match named {
            Some(name) => format!("{name} ({})", self.short()),
            None => self.short(),
        }
    }
}

/// The orchex that last changed an output of the built-in catalog.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Builtin {
    pub version: String,
    pub digest: String,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, remote = "Self")]
pub struct Lock {
    format: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub builtin: Option<Builtin>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub sources: BTreeMap<String, Pin>,
    /// For each git source, the hash of each piece of code or permission that the user agreed to.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub agreed: BTreeMap<String, BTreeMap<String, String>>,
    /// The source of each installed package.
    pub packages: BTreeMap<String, String>,
    pub files: BTreeMap<RelPath, Record>,
    pub entries: BTreeMap<RelPath, BTreeMap<Place, Record>>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub found: BTreeMap<RelPath, Found>,
    /// `None` except in the file.
    #[serde(skip_serializing_if = "Option::is_none")]
    tools: Option<Apart>,
    #[serde(skip_serializing_if = "Option::is_none")]
    scoped: Option<Apart>,
}

/// The records of `tool_files`, or of scopes. They are stored apart, because 0.3.0 refuses a path
/// that it does not know, but passes over a key that it does not know.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
struct Apart {
    files: BTreeMap<RelPath, Record>,
    entries: BTreeMap<RelPath, BTreeMap<Place, Record>>,
    found: BTreeMap<RelPath, Found>,
}

impl Serialize for Lock {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut paths = self.files.keys().chain(self.entries.keys());
        if !paths.any(|path| tool_files::contains(path) || is_scoped(path)) {
            return Self::serialize(self, serializer);
        }
        let mut stored = self.clone();
        stored.tools = stored.take_apart(tool_files::contains);
        stored.scoped = stored.take_apart(is_scoped);
        Self::serialize(&stored, serializer)
    }
}

impl<'de> Deserialize<'de> for Lock {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut lock = Self::deserialize(deserializer)?;
        for apart in [lock.tools.take(), lock.scoped.take()]
            .into_iter()
            .flatten()
        {
            lock.files.extend(apart.files);
            lock.entries.extend(apart.entries);
            lock.found.extend(apart.found);
        }
        Ok(lock)
    }
}

fn is_scoped(path: &RelPath) -> bool {
    crate::clients::split_scoped(path).is_some()
}

fn take<T>(all: &mut BTreeMap<RelPath, T>, is_meant: fn(&RelPath) -> bool) -> BTreeMap<RelPath, T> {
    let (taken, rest) = std::mem::take(all)
        .into_iter()
        .partition(|(path, _)| is_meant(path));
    *all = rest;
    taken
}

impl Default for Lock {
    fn default() -> Self {
        Self {
            format: FORMAT,
            builtin: None,
            sources: BTreeMap::new(),
            agreed: BTreeMap::new(),
            packages: BTreeMap::new(),
            files: BTreeMap::new(),
            entries: BTreeMap::new(),
            found: BTreeMap::new(),
            tools: None,
            scoped: None,
        }
    }
}

impl Lock {
    /// For a look at the records. It reads what it can of a lock that is in conflict or of a newer
    /// format, so that generated files stay guarded.
    pub fn load(project: &Project, reader: &Reader) -> Result<Option<Self>> {
        let Some(source) = read(project, reader)? else {
            return Ok(None);
        };
        let lock = Self::parse(&source).or_else(|fault| Self::salvage(&source).ok_or(fault))?;
        Ok(Some(lock))
    }

    /// For a run that writes the lock anew, and so must understand all of it.
    pub fn load_whole(project: &Project, reader: &Reader) -> Result<Option<Self>> {
        let source = read(project, reader)?;
        source.as_deref().map(Self::parse).transpose()
    }

    fn take_apart(&mut self, is_meant: fn(&RelPath) -> bool) -> Option<Apart> {
        let apart = Apart {
            files: take(&mut self.files, is_meant),
            entries: take(&mut self.entries, is_meant),
            found: take(&mut self.found, is_meant),
        };
        Some(apart).filter(|apart| *apart != Apart::default())
    }

    /// Our side, with the files that only theirs has.
    fn salvage(source: &str) -> Option<Self> {
        let sides = conflict::sides(source).map(|side| json::parse::<Self>(&side, LOCK).ok());
        let mut lock = sides.into_iter().flatten().reduce(|mut ours, theirs| {
            for (path, record) in theirs.files {
                ours.files.entry(path).or_insert(record);
            }
            ours
        })?;
        if lock.format <= FORMAT && conflict::first_line(source).is_none() {
            return None;
        }
        lock.files.retain(|path, _| can_own(path));
        lock.entries.retain(|path, _| can_own(path));
        Some(lock)
    }

    pub fn parse(source: &str) -> Result<Self> {
        let parsed = json::parse_flat::<Self>(source, LOCK);
        // A lock can be large, so one of a known format is parsed only once.
        if !parsed.as_ref().is_ok_and(|lock| lock.format <= FORMAT) {
            json::check_format(source, LOCK, FORMAT)?;
        }
        let lock = parsed.context("cannot read the lock (restore it from git if need be)")?;

        let files = lock.files.keys().map(|path| ("files", path));
        let entries = lock.entries.keys().map(|path| ("entries", path));
        if let Some((section, path)) = files.chain(entries).find(|(_, path)| !can_own(path)) {
            let line = locate::in_json(source, &[section, path]);
            let message = format!("`{path}` is not a file that orchex writes");
            bail!(
                Diagnostic::new(Code::Invalid, message)
                    .at(Location::line(LOCK, line))
                    .help("remove that record")
            );
        }
        Ok(lock)
    }

    pub fn get(&self, slot: &Slot) -> Option<&Record> {
        match &slot.place {
            None => self.files.get(&slot.path),
            Some(place) => self.entries.get(&slot.path)?.get(place),
        }
    }

    pub fn insert(&mut self, slot: Slot, record: Record) {
        match slot.place {
            None => self.files.insert(slot.path, record),
            Some(place) => self
                .entries
                .entry(slot.path)
                .or_default()
                .insert(place, record),
        };
    }

    pub fn slots(&self) -> impl Iterator<Item = Slot> {
        let entries = self.entries.iter().flat_map(|(path, places)| {
            places.keys().map(|place| Slot {
                path: path.clone(),
                place: Some(place.clone()),
            })
        });
        self.files.keys().cloned().map(Slot::from).chain(entries)
    }

    pub fn to_text(&self) -> Result<String> {
        Ok(serde_json::to_string_pretty(self)? + "\n")
    }
}

fn read(project: &Project, reader: &Reader) -> Result<Option<String>> {
    let Some(blob) = reader.blob(&project.path(LOCK), FILE_LIMIT)? else {
        return Ok(None);
    };
    Ok(Some(
        Text::from_vec(blob.bytes.into_owned(), LOCK)?.into_lf(),
    ))
}

/// Anyone can edit the committed lock, so it must not be able to point a delete at other files.
pub fn can_own(path: &RelPath) -> bool {
    !path.is_local()
        && (&**path == ".gitignore"
            || path.inside(".claude").is_some()
            || tool_files::contains(path)
            || crate::clients::may_own(path))
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_pinned_lock_of_format_1_is_read_without_loss() {
        let source = include_str!("../../tests/fixtures/format-1/pinned.lock");
        let lock: super::Lock = crate::base::json::parse(source, "lock").unwrap();
        assert!(lock.sources["harness"].describe().starts_with("v1 ("));
        assert_eq!(lock.to_text().unwrap(), source);
    }
}
