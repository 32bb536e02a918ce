//! Edits to files that orchex shares with the user. Adding an entry and removing it gives the original bytes.

pub mod block;
pub mod json;
#[cfg(test)]
mod mutations;
#[cfg(test)]
mod round_trip;
pub mod toml;
pub mod yaml;

use std::collections::BTreeMap;
use std::fmt;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::path::RelPath;

/// What an edit had to overwrite, such as an empty `{ }`, kept in the lock so that removal can put it back.
pub type Found = BTreeMap<String, String>;

/// Where an entry sits in its file.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub enum Place {
    Block,
    /// A JSON key or a TOML table.
    Key(Vec<String>),
    /// One element of a JSON list, by its id: see `is_item`.
    Item(Vec<String>, String),
}

impl Place {
    pub fn key(keys: &[&str]) -> Self {
        Self::Key(keys.iter().map(|&key| key.into()).collect())
    }

    pub fn item(keys: &[&str], id: &str) -> Self {
        Self::Item(keys.iter().map(|&key| key.into()).collect(), id.into())
    }

    /// The entry's value in a file that `read` has parsed.
    pub fn find<'a>(&self, document: &'a Value) -> Option<&'a Value> {
        match self {
            Self::Block => Some(document).filter(|block| !block.is_null()),
            Self::Key(keys) => super::json::at(document, keys),
            Self::Item(keys, id) => super::json::at(document, keys)?
                .as_array()?
                .iter()
                .rfind(|item| is_item(item, id)),
        }
    }

    /// The part of that value which is orchex's: a hook group without the handlers that the user added to it.
    pub fn owned(&self, document: &Value) -> Option<Value> {
        let mut value = self.find(document)?.clone();
        if let (Self::Item(_, id), Some(Value::Array(handlers))) = (self, value.get_mut("hooks"))
            && is_call(id)
        {
            handlers.retain(|handler| makes_call(handler, id));
        }
        Some(value)
    }
}

/// A text is its own id. A hook group goes by its hash, or by the `orchex …` call that it makes, so that an edited
/// group is still recognised and not added a second time.
fn is_item(item: &Value, id: &str) -> bool {
    match item.as_str() {
        Some(text) => text == id,
        None if is_call(id) => item["hooks"]
            .as_array()
            .into_iter()
            .flatten()
            .any(|handler| makes_call(handler, id)),
        None => super::json::hash(item) == id,
    }
}

fn is_call(id: &str) -> bool {
    id.starts_with("orchex ")
}

fn makes_call(handler: &Value, call: &str) -> bool {
    let around = handler["command"]
        .as_str()
        .and_then(|command| command.split_once(call));
    around.is_some_and(|(_, rest)| rest.is_empty() || rest.starts_with(' '))
}

pub fn read(file: &RelPath, text: &str) -> Result<Value> {
    match &*file.extension() {
        "json" => json::read(file, text),
        "toml" => toml::read(file, text),
        _ => block::read(file, text),
    }
}

/// Sets or removes one entry. `None` for the text, in or out, is a file that does not exist.
pub fn set(
    file: &RelPath,
    text: Option<&str>,
    place: &Place,
    value: Option<&Value>,
    found: &mut Found,
) -> Result<Option<String>> {
    // A file that held nothing is edited as a new one, and comes back as it was.
    let blank = text.filter(|text| text.trim_start_matches(super::text::BOM).trim().is_empty());
    if let Some(blank) = blank {
        found.insert("file".into(), blank.into());
    }
    let text = text.filter(|_| blank.is_none());
    let edited = match (&*file.extension(), place) {
        ("toml", Place::Key(keys)) => toml::set(file, text.unwrap_or_default(), keys, value)?,
        ("json", _) => json::set(file, text, place, value, found)?,
        _ => block::set(
            file,
            text.unwrap_or_default(),
            value.and_then(Value::as_str),
            found,
        )?,
    };
    Ok(edited.or_else(|| found.remove("file")))
}

fn pointer(keys: &[String]) -> String {
    let escaped = keys
        .iter()
        .map(|key| key.replace('~', "~0").replace('/', "~1").replace('[', "~2"));
    format!("/{}", escaped.collect::<Vec<_>>().join("/"))
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Block => f.write_str("block"),
            Self::Key(keys) => f.write_str(&pointer(keys)),
            Self::Item(keys, id) => write!(f, "{}[{id}]", pointer(keys)),
        }
    }
}

impl From<Place> for String {
    fn from(place: Place) -> Self {
        place.to_string()
    }
}

impl TryFrom<String> for Place {
    type Error = anyhow::Error;
    fn try_from(text: String) -> Result<Self> {
        if text == "block" {
            return Ok(Self::Block);
        }
        let rest = text
            .strip_prefix('/')
            .with_context(|| format!("`{text}` is not the address of an entry"))?;
        let unescape = |key: &str| key.replace("~2", "[").replace("~1", "/").replace("~0", "~");
        let keys = |path: &str| path.split('/').map(unescape).collect();
        Ok(
            match rest.strip_suffix(']').and_then(|rest| rest.split_once('[')) {
                Some((path, id)) => Self::Item(keys(path), id.into()),
                None => Self::Key(keys(rest)),
            },
        )
    }
}
