//! Where an entry sits in a file that orchex shares with the user.

use std::fmt;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::hook_call;
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::{edit, json};

/// What the edits of one file had to overwrite. The lock keeps it, so that removal can put it back.
pub type Found = edit::Overwritten;

/// The key under which a hook group lists its handlers.
pub const HANDLERS: &str = "hooks";

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub enum Place {
    /// The one marked block of a text file.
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

    /// The entry's value in a parsed file.
    pub fn find<'a>(&self, document: &'a Value) -> Option<&'a Value> {
        match self {
            Self::Block if document.is_null() => None,
            Self::Block => Some(document),
            Self::Key(keys) => json::at(document, keys),
            Self::Item(keys, id) => json::at(document, keys)?
                .as_array()?
                .iter()
                .rfind(|item| is_item(item, id)),
        }
    }

    /// The part of that value which is orchex's: of a hook group, only orchex's own handlers.
    pub fn owned(&self, document: &Value) -> Option<Value> {
        let mut value = self.find(document)?.clone();
        if let Some(call) = self.call()
            && let Some(Value::Array(handlers)) = value.get_mut(HANDLERS)
        {
            handlers.retain(|handler| makes_call(handler, call));
        }
        Some(value)
    }

    /// The call by which this place is known, if it is a hook group that calls orchex.
    pub fn call(&self) -> Option<&str> {
        match self {
            Self::Item(_, id) if hook_call::is_ours(id) => Some(id),
            _ => None,
        }
    }
}

/// A text is its own id. A hook group that calls orchex goes by that call, so that it is still
/// recognised after an edit, and not added a second time. Anything else goes by its hash.
pub fn is_item(item: &Value, id: &str) -> bool {
    if let Some(text) = item.as_str() {
        text == id
    } else if hook_call::is_ours(id) {
        let handlers = item[HANDLERS].as_array();
        // In some clients' files a handler stands in no group.
        makes_call(item, id)
            || handlers.is_some_and(|handlers| handlers.iter().any(|it| makes_call(it, id)))
    } else {
        json::hash(item) == id
    }
}

/// Whether the handler's command holds `call`, whatever the user has put around it.
pub fn makes_call(handler: &Value, call: &str) -> bool {
    let around = handler["command"]
        .as_str()
        .and_then(|command| command.split_once(call));
    around.is_some_and(|(_, rest)| ends_word(rest))
}

/// Whether a name in a command line is complete where `rest` follows it.
pub fn ends_word(rest: &str) -> bool {
    !rest.starts_with(|c: char| c.is_alphanumeric() || "-_.$".contains(c))
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Block => f.write_str("block"),
            Self::Key(keys) => f.write_str(&edit::pointer(keys)),
            Self::Item(keys, id) => write!(f, "{}[{id}]", edit::pointer(keys)),
        }
    }
}

impl From<Place> for String {
    fn from(place: Place) -> Self {
        place.to_string()
    }
}

impl TryFrom<String> for Place {
    type Error = Diagnostic;

    fn try_from(text: String) -> Result<Self, Diagnostic> {
        if text == "block" {
            return Ok(Self::Block);
        }
        let place = match text.strip_suffix(']').and_then(|rest| rest.split_once('[')) {
            Some((pointer, id)) => edit::keys_of(pointer).map(|keys| Self::Item(keys, id.into())),
            None => edit::keys_of(&text).map(Self::Key),
        };
        place.ok_or_else(|| {
            Diagnostic::new(
                Code::Syntax,
                format!("`{text}` is not the address of an entry"),
            )
        })
    }
}

#[cfg(test)]
mod tests {
    use super::Place;
    use crate::base::mutants::mutants;

    #[test]
    fn an_address_reads_back_whatever_its_keys_hold() {
        for text in mutants(&["a/b[c]", "~0]", "block"]) {
            for place in [
                Place::key(&[&text]),
                Place::key(&["a", &text]),
                Place::item(&[&text, ""], &text),
            ] {
                assert_eq!(Place::try_from(place.to_string()).unwrap(), place);
            }
        }
    }
}
