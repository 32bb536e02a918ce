//! Reads what it can of an intent or a lock, so that a hook keeps guarding when they are broken.
//!
//! Either may be in the middle of a merge, or come from a newer orchex. A hook also needs only the
//! head of the lock, and has no time for the thousands of records that may follow.

use std::collections::BTreeMap;
use std::fmt;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use serde::de::{IgnoredAny, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use super::intent::{FORMAT, Intent};
use super::lock::Pin;
use super::{INTENT, LOCK, Project};
use crate::base::conflict;
use crate::base::decode::Text;
use crate::base::disk::{FILE_LIMIT, TEXT_LIMIT};
use crate::base::json::Map;
use crate::base::lenient::List;
use crate::model::ids::PackageId;

/// Enough bytes for the head of nearly every lock.
const USUAL_HEAD: u64 = 8 << 10;

/// What the lock says before its records.
#[derive(Default)]
pub struct LockHead {
    pub sources: BTreeMap<String, Pin>,
    /// The source of each installed package.
    pub packages: BTreeMap<String, String>,
    /// Whether `packages` was read to its end, without a conflict, in a format that is known.
    pub is_reliable: bool,
}

impl LockHead {
    /// Empty where there is no lock, or nothing in it can be read.
    pub fn read(project: &Project) -> Self {
        let path = project.path(LOCK);
        let head = Self::parse(&read_start(&path, USUAL_HEAD));
        if head.is_reliable {
            return head;
        }
        Self::parse_across_conflicts(&read_start(&path, FILE_LIMIT))
    }

    /// Keeps what it has read when it meets a fault.
    fn parse(text: &str) -> Self {
        let mut head = Self::default();
        // Stopping before the records is an error to the parser too.
        _ = serde_json::Deserializer::from_str(text).deserialize_map(&mut head);
        head
    }

    fn parse_across_conflicts(text: &str) -> Self {
        let head = Self::parse(text);
        if head.is_reliable {
            return head;
        }

        let [mut ours, theirs] = conflict::sides(text).map(|side| Self::parse(&side));
        // Nobody has chosen between two pins yet, so the code of neither may run.
        ours.sources
            .retain(|name, pin| theirs.sources.get(name) == Some(pin));
        for (package, source) in theirs.packages {
            ours.packages.entry(package).or_insert(source);
        }
        Self {
            is_reliable: false,
            ..ours
        }
    }
}

impl<'de> Visitor<'de> for &mut LockHead {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a lock")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        let mut is_known_format = true;
        let mut has_packages = false;
        while let Some(key) = map.next_key::<String>()? {
            match key.as_str() {
                "format" => is_known_format = map.next_value::<Value>()? == FORMAT,
                "sources" => self.sources = readable_entries(&map.next_value()?),
                "packages" => {
                    let packages: Value = map.next_value()?;
                    self.packages = readable_entries(&packages);
                    let listed = packages.as_object().map(serde_json::Map::len);
                    has_packages = listed == Some(self.packages.len());
                }
                // A lock whose keys were sorted by another tool has its records first.
                "files" if has_packages => break,
                _ => {
                    map.next_value::<IgnoredAny>()?;
                }
            }
        }
        self.is_reliable = is_known_format && has_packages;
        Ok(())
    }
}

/// The entries of a map that have the shape `T`.
fn readable_entries<T: for<'de> Deserialize<'de>>(map: &Value) -> BTreeMap<String, T> {
    let Some(map) = map.as_object() else {
        return BTreeMap::new();
    };
    map.iter()
        .filter_map(|(key, value)| Some((key.clone(), T::deserialize(value).ok()?)))
        .collect()
}

/// The packages that the intent lists, on either side of a merge, whatever else it holds.
pub fn listed_packages(project: &Project) -> Vec<PackageId> {
    #[derive(Deserialize)]
    struct Listing {
        installed_packages: List<PackageId>,
    }

    conflict::sides(&read_start(&project.path(INTENT), TEXT_LIMIT))
        .iter()
        .filter_map(|side| serde_json::from_str::<Listing>(side).ok())
        .flat_map(|listing| listing.installed_packages.0)
        .collect()
}

/// What can be read of the intent on each side of a merge, ours first. Without markers the two are
/// the same.
pub fn intent_sides(project: &Project) -> [Option<Intent>; 2] {
    conflict::sides(&read_start(&project.path(INTENT), TEXT_LIMIT)).map(|side| {
        let fields: Map = serde_json::from_str(&side).ok()?;
        let field = |key| fields.get(key).unwrap_or(&Value::Null);
        Some(Intent {
            installed_packages: readable_items(fields.get("installed_packages")?),
            disabled: readable_items(field("disabled")),
            disabled_hooks: readable_items(field("disabled_hooks")),
            targets: readable_items(field("targets")),
            sources: readable_entries(field("sources")),
            config: field("config").as_object().cloned().unwrap_or_default(),
            scopes: readable_entries(field("scopes")),
            ..Intent::default()
        })
    })
}

/// The items of a list that have the shape `T`. One item may stand for a list of one.
fn readable_items<T: for<'de> Deserialize<'de>>(list: &Value) -> List<T> {
    let items = list
        .as_array()
        .map_or(std::slice::from_ref(list), Vec::as_slice);
    List(items.iter().flat_map(T::deserialize).collect())
}

/// At most `limit` bytes of a regular file, as text; empty where it cannot be read.
fn read_start(path: &Path, limit: u64) -> String {
    let mut bytes = Vec::with_capacity(USUAL_HEAD.try_into().unwrap_or_default());
    if path.is_file()
        && let Ok(file) = File::open(path)
    {
        _ = file.take(limit).read_to_end(&mut bytes);
    }
    Text::lossy(&bytes).content
}

#[cfg(test)]
mod tests {
    use super::*;

    fn conflict(ours: &str, theirs: &str) -> String {
        format!("\n<<<<<<< HEAD\n{ours}\n||||||| base\n?\n=======\n{theirs}\n>>>>>>> other\n")
    }

    #[test]
    fn the_packages_are_read_whatever_else_is_wrong() {
        let both = conflict(r#""a": "builtin""#, r#""b": "builtin""#);
        let cases = [
            (r#"{"packages": {"a": "x"}, "files": {"cut"#, "a", true),
            (r#"{"files": {}, "packages": {"a": "x"}}"#, "a", true),
            (r#"{"format": 2, "packages": {"a": "x"}}"#, "a", false),
            (r#"{"packages": {"a": "x", "b": {}}}"#, "a", false),
            (&format!(r#"{{"packages": {{{both}}}}}"#), "ab", false),
            ("not JSON", "", false),
        ];
        for (text, names, is_reliable) in cases {
            let head = LockHead::parse_across_conflicts(text);
            assert_eq!(head.packages.into_keys().collect::<String>(), names);
            assert_eq!(head.is_reliable, is_reliable, "{text}");
        }
    }

    #[test]
    fn a_pin_in_conflict_is_left_out() {
        let pin = |commit| format!(r#"{{"url": "u", "commit": "{commit}", "digest": "d"}}"#);
        let moved = conflict(&pin(1), &pin(2));
        let text = format!(r#"{{"sources": {{"a": {moved}, "b": {}}}}}"#, pin(3));
        let head = LockHead::parse_across_conflicts(&text);
        assert_eq!(head.sources.into_keys().collect::<String>(), "b");
    }
}
