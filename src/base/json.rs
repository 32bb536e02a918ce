//! Strict JSON, with errors that name the file and line.

use std::fmt::Display;

use anyhow::{Result, anyhow};
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::text::{self, BOM};

pub type Map = serde_json::Map<String, Value>;

pub fn parse<T: DeserializeOwned>(source: &str, file: impl Display) -> Result<T> {
    let source = source.trim_start_matches(BOM);
    serde_json::from_str(source).map_err(|error| {
        if source.contains("\n<<<<<<< ") {
            let line = text::line_of(source, "<<<<<<< ");
            return anyhow!("{file}:{line}: unresolved merge conflict; settle it, then run `orchex sync`");
        }
        let message = error.to_string();
        let mut cause = message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause);
        let line = source.lines().nth(error.line().saturating_sub(1)).unwrap_or_default();
        if error.is_syntax() && line.as_bytes().get(error.column().saturating_sub(1)) == Some(&b'/') {
            cause = "JSON has no comments";
        }
        anyhow!("{file}:{}: {cause}; correct the JSON and run again", error.line().max(1))
    })
}

/// The same for any key order.
pub fn hash(value: &Value) -> String {
    let mut sorted = value.clone();
    sorted.sort_all_objects();
    text::hash(sorted.to_string().as_bytes())
}

/// Maps merge key by key; anything else is replaced. An empty value leaves a map as it is.
pub fn merge(base: &mut Value, over: &Value) {
    match (base, over) {
        (Value::Object(base), Value::Object(over)) => {
            over.iter().for_each(|(key, value)| merge(base.entry(key).or_insert(Value::Null), value));
        }
        (Value::Object(_), Value::Null) => {}
        (base, over) => *base = over.clone(),
    }
}

pub fn at<'a, S: AsRef<str>>(value: &'a Value, keys: &[S]) -> Option<&'a Value> {
    keys.iter().try_fold(value, |value, key| value.get(key.as_ref()))
}

/// `["a", "b"]` and `1` make `{"a": {"b": 1}}`.
pub fn nest<S: AsRef<str>>(keys: &[S], leaf: Value) -> Value {
    keys.iter().rev().fold(leaf, |inner, key| Value::Object(Map::from_iter([(key.as_ref().into(), inner)])))
}

/// Every value that is not a non-empty map, with the keys that lead to it.
pub fn leaves(value: &Value) -> Vec<(Vec<String>, &Value)> {
    let Some(map) = value.as_object().filter(|map| !map.is_empty()) else { return vec![(Vec::new(), value)] };
    let mut found = Vec::new();
    for (key, inner) in map {
        found.extend(leaves(inner).into_iter().map(|(rest, leaf)| ([vec![key.clone()], rest].concat(), leaf)));
    }
    found
}

/// A string as it is, and anything else as JSON.
pub fn plain(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}
