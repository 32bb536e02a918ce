//! Reads the several ways in which people write a list or a record, and keeps the parser's lines.

use std::fmt::{self};
use std::marker::PhantomData;
use std::ops::Deref;

use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer, StrDeserializer};
use serde::de::{self, Deserializer, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Serialize};

use super::diagnostic::{Code, Diagnostic, Location};
use super::disk::Reader;
use super::json;

/// A list, one value standing for a list of one, or nothing.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct List<T>(pub Vec<T>);

impl<T> Default for List<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T> Deref for List<T> {
    type Target = Vec<T>;
    fn deref(&self) -> &Vec<T> {
        &self.0
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for List<T> {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        input.deserialize_any(Self::default())
    }
}

impl<'de, T: Deserialize<'de>> Visitor<'de> for List<T> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a list, or one text")
    }

    fn visit_unit<E>(self) -> Result<Self, E> {
        Ok(self)
    }

    fn visit_str<E: de::Error>(self, one: &str) -> Result<Self, E> {
        if one.is_empty() {
            Ok(self)
        } else {
            Ok(Self(vec![T::deserialize(StrDeserializer::new(one))?]))
        }
    }

    fn visit_map<A: MapAccess<'de>>(self, one: A) -> Result<Self, A::Error> {
        Ok(Self(vec![T::deserialize(MapAccessDeserializer::new(one))?]))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, many: A) -> Result<Self, A::Error> {
        Vec::deserialize(SeqAccessDeserializer::new(many)).map(Self)
    }
}

/// A record, or just the text of its main field.
#[derive(Clone, Debug)]
pub struct Short<T>(pub T);

impl<T> Deref for Short<T> {
    type Target = T;
    fn deref(&self) -> &T {
        &self.0
    }
}

impl<'de, T: Deserialize<'de> + From<String>> Deserialize<'de> for Short<T> {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        struct Either<T>(PhantomData<T>);
        impl<'de, T: Deserialize<'de> + From<String>> Visitor<'de> for Either<T> {
            type Value = T;
            fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str("a text or a map")
            }
            fn visit_str<E>(self, text: &str) -> Result<T, E> {
                Ok(text.to_owned().into())
            }
            fn visit_map<A: MapAccess<'de>>(self, fields: A) -> Result<T, A::Error> {
                T::deserialize(MapAccessDeserializer::new(fields))
            }
        }
        input.deserialize_any(Either(PhantomData)).map(Self)
    }
}

/// Text, which may also be written as a whole number or a truth value.
#[derive(Clone, PartialEq, Serialize)]
#[serde(transparent)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Scalar(
    #[cfg_attr(test, schemars(extend("type" = ["string", "integer", "boolean"])))]
    serde_json::Value,
);

impl From<String> for Scalar {
    fn from(text: String) -> Self {
        Self(text.into())
    }
}

impl fmt::Display for Scalar {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&json::plain(&self.0))
    }
}

impl<'de> Deserialize<'de> for Scalar {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        let value = serde_json::Value::deserialize(input)?;
        if value.is_null() || value.is_array() || value.is_object() {
            return Err(de::Error::custom("expected a text in double quotes"));
        }
        // Read as a number, the version 3.10 would become 3.1.
        if value.is_f64() {
            return Err(de::Error::custom("put this number in double quotes"));
        }
        Ok(Self(value))
    }
}

/// For `#[serde(deserialize_with)]`: a key that is left empty means its default.
pub fn or_default<'de, D: Deserializer<'de>, T: Deserialize<'de> + Default>(
    input: D,
) -> Result<T, D::Error> {
    Option::deserialize(input).map(Option::unwrap_or_default)
}

/// Warns of each key that a parser set aside, and suggests the nearest of `known`.
pub fn warn_unknown_keys(
    reader: &Reader,
    extra: &json::Map,
    known: &[&str],
    locate: impl Fn(&str) -> Location,
) {
    for key in extra.keys() {
        if key == "$schema" || known.contains(&key.as_str()) {
            continue;
        }
        reader.warn(Diagnostic {
            code: Code::Ignored,
            message: format!("ignored unknown key `{key}`"),
            ..Diagnostic::unknown("key", key, known).at(locate(key))
        });
    }
}
