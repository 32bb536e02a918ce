//! Merges of data: maps by key, and lists as sets.

use anyhow::Result;
use serde_json::Value;

use crate::base::edit::Overwritten;
use crate::base::edit::json::{self as edit, Address};
use crate::base::json::{self, Map};

/// The side that changed, or `None` if both did, each in its own way.
pub fn changed<T: PartialEq>([base, ours, theirs]: [T; 3]) -> Option<T> {
    if theirs == base || theirs == ours {
        Some(ours)
    } else if ours == base {
        Some(theirs)
    } else {
        None
    }
}

pub struct Merged {
    pub value: Value,
    /// The keys that both sides changed, joined by dots. `value` has ours there.
    pub clashes: Vec<String>,
}

/// `is_unit` names the values whose parts must not be mixed, such as a command and its arguments.
pub fn merge(versions: &[Value; 3], is_unit: fn(&[&str]) -> bool) -> Merged {
    let mut clashes = Vec::new();
    let present = versions
        .each_ref()
        .map(|it| Some(it).filter(|it| !it.is_null()));
    let value = merge_at(&[], present, is_unit, &mut clashes);
    Merged {
        value: value.unwrap_or_else(|| Map::new().into()),
        clashes,
    }
}

fn merge_at(
    keys: &[&str],
    versions: [Option<&Value>; 3],
    is_unit: fn(&[&str]) -> bool,
    clashes: &mut Vec<String>,
) -> Option<Value> {
    if let Some(value) = changed(versions) {
        return value.cloned();
    }
    let [_, ours, theirs] = versions;
    let are_all = |is_kind: fn(&Value) -> bool| versions.into_iter().flatten().all(is_kind);

    let merged = if are_all(Value::is_object) && !is_unit(keys) {
        let mut map = Map::new();
        let maps = [ours, theirs].into_iter().flatten();
        for key in maps.filter_map(Value::as_object).flat_map(Map::keys) {
            let inner = versions.map(|version| version?.get(key));
            if !map.contains_key(key)
                && let Some(value) = merge_at(&[keys, &[key]].concat(), inner, is_unit, clashes)
            {
                map.insert(key.clone(), value);
            }
        }
        Value::Object(map)
    } else if are_all(Value::is_array) && !is_unit(keys) {
        merge_sets(versions.map(|list| list.and_then(Value::as_array).map_or(&[][..], |it| it)))
    } else {
        clashes.push(keys.join("."));
        return ours.cloned();
    };
    let was_removed = ours.is_none() || theirs.is_none();
    Some(merged).filter(|merged| !(was_removed && json::is_empty_collection(merged)))
}

fn merge_sets([base, ours, theirs]: [&[Value]; 3]) -> Value {
    let kept = ours
        .iter()
        .filter(|item| theirs.contains(item) || !base.contains(item));
    let added = theirs
        .iter()
        .filter(|item| !ours.contains(item) && !base.contains(item));
    kept.chain(added).cloned().collect()
}

/// Edits the JSON `text`, which holds `old`, until it holds `new`. Its layout stays.
pub fn rewrite(file: &str, text: &str, old: &Value, new: &Value) -> Result<String> {
    if text.trim().is_empty() {
        return Ok(format!("{new:#}\n"));
    }
    rewrite_at(file, text.into(), &[], Some(old), Some(new))
}

/// Additions come first, because a container that loses its last child is removed.
fn rewrite_at(
    file: &str,
    mut text: String,
    keys: &[&str],
    old: Option<&Value>,
    new: Option<&Value>,
) -> Result<String> {
    match (old, new) {
        _ if old == new => {}
        (Some(Value::Object(old)), Some(Value::Object(new)))
            if !new.is_empty() || keys.is_empty() =>
        {
            let removed = old.keys().filter(|key| !new.contains_key(*key));
            for key in new.keys().chain(removed) {
                let keys = [keys, &[key]].concat();
                text = rewrite_at(file, text, &keys, old.get(key), new.get(key))?;
            }
        }
        (Some(Value::Array(old)), Some(Value::Array(new))) if is_reordered(old, new) => {
            text = edit::set_key(file, &text, keys, Some(&new.clone().into()))?;
        }
        (Some(Value::Array(old)), Some(Value::Array(new))) if !new.is_empty() => {
            for item in new.iter().filter(|item| !old.contains(item)) {
                text = set_item(file, &text, keys, item, Some(item))?;
            }
            for item in old.iter().filter(|item| !new.contains(item)) {
                text = set_item(file, &text, keys, item, None)?;
            }
        }
        _ => text = edit::set_key(file, &text, keys, new)?,
    }
    Ok(text)
}

/// Whether removing and appending items cannot turn `old` into `new`.
fn is_reordered(old: &[Value], new: &[Value]) -> bool {
    let kept = old.iter().filter(|item| new.contains(item));
    let mut added = Vec::new();
    for item in new {
        if !old.contains(item) && !added.contains(&item) {
            added.push(item);
        }
    }
    !kept.chain(added).eq(new)
}

fn set_item(
    file: &str,
    text: &str,
    keys: &[&str],
    item: &Value,
    value: Option<&Value>,
) -> Result<String> {
    let keys: Vec<String> = keys.iter().map(|&key| key.into()).collect();
    let address = Address {
        keys: &keys,
        item: Some(&|other| other == item),
    };
    let edited = edit::set_at(file, Some(text), address, value, &mut Overwritten::new())?;
    Ok(edited.unwrap_or_else(|| "{}\n".into()))
}
