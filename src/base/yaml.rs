//! The only module that names `serde_yaml`, which is archived upstream.

use std::cell::Cell;
use std::fmt::{self, Display};

use anyhow::{Result, anyhow, bail};
use serde::de::{self, DeserializeOwned, DeserializeSeed, MapAccess, SeqAccess, Visitor};
use serde_json::Value;

use super::disk::{NESTING_LIMIT, TEXT_LIMIT};

pub fn parse<T: DeserializeOwned>(source: &str, file: impl Display) -> Result<T> {
    let located = |error: serde_yaml::Error| {
        let message = error.to_string();
        let cause = message.split_once(" at line ").map_or(&*message, |(cause, _)| cause);
        let hint = match cause {
            _ if cause.contains("mapping values are not allowed") => "put quotes around a value that holds `: `",
            _ if cause.contains("cannot start any token") => {
                "indent with spaces, and quote a value that starts with a sign"
            }
            _ if cause.contains("alphabetic or numeric") => "put quotes around a value that starts with `*`",
            _ => "correct the YAML and run again",
        };
        anyhow!("{file}:{}: {cause}; {hint}", error.location().map_or(1, |at| at.line()))
    };
    // The scanner takes quadratic time on deep brackets, long before any value is built.
    if super::text::bracket_depth(source, b"[{", b"]}") > 16 * NESTING_LIMIT {
        bail!("{file}:1: nested deeper than the limit of {NESTING_LIMIT}; flatten it");
    }
    let budget = Budget { bytes_left: &Cell::new(2 * TEXT_LIMIT), depth: 0 };
    let value = budget.deserialize(serde_yaml::Deserializer::from_str(source)).map_err(located)?;
    // Only the text knows the line of a misfit, and that `name: 1.10` can be a string. Few files need that second parse.
    T::deserialize(value).or_else(|_| serde_yaml::from_str(source).map_err(located))
}

pub fn to_string(value: &Value) -> Result<String> {
    Ok(serde_yaml::to_string(value)?)
}

/// Reads a document, but refuses one that aliases would blow up, or that repeats a key.
#[derive(Clone, Copy)]
struct Budget<'a> {
    bytes_left: &'a Cell<u64>,
    depth: usize,
}

impl Budget<'_> {
    fn spend<E: de::Error>(self, bytes: usize) -> Result<(), E> {
        let left = self.bytes_left.get().checked_sub(bytes as u64);
        let left = left.ok_or_else(|| E::custom(format!("expands past the limit of {} MiB", TEXT_LIMIT >> 20)))?;
        self.bytes_left.set(left);
        Ok(())
    }
}

impl<'de> DeserializeSeed<'de> for Budget<'_> {
    type Value = Value;
    fn deserialize<D: de::Deserializer<'de>>(self, input: D) -> Result<Value, D::Error> {
        if self.depth > NESTING_LIMIT {
            return Err(de::Error::custom(format!("nested deeper than the limit of {NESTING_LIMIT}")));
        }
        self.spend(size_of::<Value>())?;
        input.deserialize_any(Self { depth: self.depth + 1, ..self })
    }
}

macro_rules! accept {
    ($($method:ident($($scalar:ident: $kind:ty)?)),*) => {
        $(fn $method<E>(self $(, $scalar: $kind)?) -> Result<Value, E> { Ok(Value::from(($($scalar)?))) })*
    };
}

impl<'de> Visitor<'de> for Budget<'_> {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("plain YAML without tags (quote a value that starts with `!`)")
    }

    accept!(visit_unit(), visit_none(), visit_bool(b: bool), visit_i64(n: i64), visit_u64(n: u64), visit_f64(n: f64));

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Value, E> {
        self.spend(text.len()).map(|()| text.into())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Value, A::Error> {
        std::iter::from_fn(|| items.next_element_seed(self).transpose()).collect()
    }

    fn visit_map<A: MapAccess<'de>>(self, mut pairs: A) -> Result<Value, A::Error> {
        let mut map = serde_json::Map::new();
        while let Some(key) = pairs.next_key::<String>()? {
            self.spend(key.len())?;
            if map.contains_key(&key) {
                return Err(de::Error::custom(format!("the key `{key}` is given twice")));
            }
            map.insert(key, pairs.next_value_seed(self)?);
        }
        Ok(map.into())
    }
}
