//! Strict JSON, with errors that name the file and line.

use std::fmt::Display;

use anyhow::{Result, bail};
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::diagnostic::{Code, Diagnostic, Location};
use super::disk::NESTING_LIMIT;
use super::{conflict, locate, text};

pub type Map = serde_json::Map<String, Value>;

pub fn parse<T: DeserializeOwned>(source: &str, file: impl Display) -> Result<T> {
    if let Some(offset) = too_deep_at(source) {
        bail!(
            Diagnostic::new(
                Code::Limit,
                format!("nested deeper than the limit of {NESTING_LIMIT}")
            )
            .at(Location::line(&file, text::line_at(source, offset)))
            .help("flatten it")
        );
    }
    parse_flat(source, file)
}

/// For a type that holds no `Value`, and so cannot nest without end. It saves a pass over the text.
pub fn parse_flat<T: DeserializeOwned>(source: &str, file: impl Display) -> Result<T> {
    serde_json::from_str(source).map_err(|error| explain(&error, source, &file).into())
}

fn explain(error: &serde_json::Error, source: &str, file: &dyn Display) -> Diagnostic {
    if source.trim().is_empty() {
        return Diagnostic::new(Code::Syntax, "holds no JSON value")
            .at(Location::line(file, 1))
            .help("restore the file, or write `{}` into it");
    }
    if let Some(line) = conflict::first_line(source) {
        return conflict::unresolved(file, line);
    }

    // The library offers its message only with the position appended.
    let message = error.to_string();
    let cause = match unexpected_character(error, source) {
        Some('/') => "JSON has no comments",
        Some('`') => "JSON has no Markdown fence",
        Some('\u{a0}') => "a no-break space stands for a plain one",
        _ => message
            .rsplit_once(" at line ")
            .map_or(&*message, |(cause, _)| cause),
    };
    Diagnostic::new(Code::Syntax, cause)
        .at(Location::line(file, error.line().max(1)))
        .help("correct the JSON and run again")
}

fn unexpected_character(error: &serde_json::Error, source: &str) -> Option<char> {
    if !error.is_syntax() {
        return None;
    }
    let line = source.lines().nth(error.line().saturating_sub(1))?;
    line.get(error.column().saturating_sub(1)..)?.chars().next()
}

/// The offset of the first bracket that passes the nesting limit.
fn too_deep_at(source: &str) -> Option<usize> {
    // Few texts have that many brackets in all, and to count them is quick.
    if text::count_bytes(source, b'[') + text::count_bytes(source, b'{') <= NESTING_LIMIT {
        return None;
    }
    let mut depth = 0_usize;
    let mut quoted = false;
    let mut escaped = false;
    source.bytes().position(|byte| {
        match byte {
            _ if escaped => escaped = false,
            b'\\' => escaped = quoted,
            b'"' => quoted = !quoted,
            b'[' | b'{' if !quoted => depth += 1,
            b']' | b'}' if !quoted => depth = depth.saturating_sub(1),
            _ => {}
        }
        depth > NESTING_LIMIT
    })
}

/// Call this before `parse`. A newer format may have any shape, and `parse` would then tell the
/// user to correct a file that is right.
pub fn check_format(source: &str, file: &str, newest: u32) -> Result<()> {
    #[derive(serde::Deserialize)]
    struct Versioned {
        format: u32,
    }
    if let Ok(Versioned { format }) = serde_json::from_str(source)
        && format > newest
    {
        let message = format!("format {format} was written by a newer orchex");
        bail!(
            Diagnostic::new(Code::NewerFormat, message)
                .at(Location::line(file, locate::in_json(source, &["format"])))
                .help("upgrade orchex and run again")
        );
    }
    Ok(())
}

/// A hash that is the same for any order of keys.
pub fn hash(value: &Value) -> String {
    let mut sorted = value.clone();
    sorted.sort_all_objects();
    text::hash(sorted.to_string().as_bytes())
}

/// Maps merge key by key; anything else is replaced. An empty value leaves a map as it is.
pub fn merge(base: &mut Value, over: &Value) {
    match (base, over) {
        (Value::Object(base), Value::Object(over)) => {
            for (key, value) in over {
                merge(base.entry(key).or_insert(Value::Null), value);
            }
        }
        (Value::Object(_), Value::Null) => {}
        (base, over) => *base = over.clone(),
    }
}

pub fn at<'a, S: AsRef<str>>(value: &'a Value, keys: &[S]) -> Option<&'a Value> {
    keys.iter()
        .try_fold(value, |value, key| value.get(key.as_ref()))
}

/// `["a", "b"]` and `1` make `{"a": {"b": 1}}`.
pub fn nest<S: AsRef<str>>(keys: &[S], leaf: Value) -> Value {
    keys.iter().rev().fold(leaf, |inner, key| {
        Value::Object(Map::from_iter([(key.as_ref().into(), inner)]))
    })
}

/// Every value that is not a non-empty map, with the keys that lead to it.
pub fn leaves(value: &Value) -> Vec<(Vec<String>, &Value)> {
    let Some(map) = value.as_object().filter(|map| !map.is_empty()) else {
        return vec![(Vec::new(), value)];
    };
    let mut found = Vec::new();
    for (key, inner) in map {
        for (mut keys, leaf) in leaves(inner) {
            keys.insert(0, key.clone());
            found.push((keys, leaf));
        }
    }
    found
}

/// Whether this is `[]` or `{}`.
pub fn is_empty_collection(value: &Value) -> bool {
    match value {
        Value::Array(list) => list.is_empty(),
        Value::Object(map) => map.is_empty(),
        _ => false,
    }
}

/// A string as it is, and anything else as JSON.
pub fn plain(value: &Value) -> String {
    value
        .as_str()
        .map_or_else(|| value.to_string(), str::to_owned)
}
