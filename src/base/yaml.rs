//! The only module that names `serde_yaml`, which is archived upstream.

use std::cell::Cell;
use std::fmt::{self, Display};

use anyhow::{Result, anyhow, bail};
use serde::Deserialize;
use serde::de::{self, DeserializeOwned, DeserializeSeed, MapAccess, SeqAccess, Visitor};
use serde_json::Value;

use super::diagnostic::{Code, Diagnostic, Location};
use super::disk::{NESTING_LIMIT, TEXT_LIMIT};

/// They look like a space, and come with text pasted from a web page or typed in Japanese.
const FALSE_SPACES: [char; 2] = ['\u{a0}', '\u{3000}'];

pub fn parse<T: DeserializeOwned>(source: &str, file: impl Display) -> Result<T> {
    T::deserialize(read(source, &file, false, None)?).or_else(|misfit| {
        // Only the text knows the line of a misfit, and that `name: 1.10` can be a string. But it knows no merge keys.
        let typed = if source.contains("<<:") {
            Err(de::Error::custom(misfit))
        } else {
            serde_yaml::from_str(source)
        };
        typed.map_err(|error| located(&error, source, &file))
    })
}

/// For fields that are passed on to a client: a repeated key replaces the earlier one, and `1.10` stays that text.
pub fn parse_loosely(source: &str, file: impl Display) -> Result<Value> {
    let value = read(source, &file, true, None)?;
    let spelt = has_decimal(&value).then(|| read(source, &file, true, Some(&value)).ok());
    Ok(spelt.flatten().unwrap_or(value))
}

pub fn has_decimal(value: &Value) -> bool {
    match value {
        Value::Array(items) => items.iter().any(has_decimal),
        Value::Object(map) => map.values().any(has_decimal),
        scalar => scalar.is_f64(),
    }
}

fn read(
    source: &str,
    file: &dyn Display,
    is_loose: bool,
    first_reading: Option<&Value>,
) -> Result<Value> {
    // The scanner takes quadratic time on deep brackets, long before any value is built.
    if super::text::bracket_depth(source, b"[{", b"]}") > 16 * NESTING_LIMIT {
        bail!("{file}:1: nested deeper than the limit of {NESTING_LIMIT}; flatten it");
    }
    let budget = Budget {
        bytes_left: &Cell::new(2 * TEXT_LIMIT),
        depth: 0,
        is_loose,
        first_reading,
    };
    budget
        .deserialize(serde_yaml::Deserializer::from_str(source))
        .map_err(|error| located(&error, source, file))
}

fn located(error: &serde_yaml::Error, source: &str, file: &dyn Display) -> anyhow::Error {
    let message = error.to_string();
    let cause = message
        .split_once(" at line ")
        .map_or(&*message, |(cause, _)| cause);
    let has_false_space = |line: &str| {
        let line = line.trim_start_matches([' ', '-']);
        line.starts_with(FALSE_SPACES)
            || line
                .split_once(':')
                .is_some_and(|(_, rest)| rest.starts_with(FALSE_SPACES))
    };
    let suspect = source
        .lines()
        .position(has_false_space)
        .map(|index| index + 1);
    let suspect = suspect
        .map(|line| format!("line {line} has a no-break or full-width space, so type a plain one"));
    let hint = match &suspect {
        Some(hint) => hint,
        _ if cause.contains("mapping values are not allowed") => {
            "put quotes around a value that holds `: `"
        }
        _ if cause.contains("cannot start any token") => {
            "indent with spaces, and quote a value that starts with a sign"
        }
        _ if cause.contains("alphabetic or numeric") => {
            "put quotes around a value that starts with `*`"
        }
        _ => "correct the YAML and run again",
    };
    anyhow!(
        Diagnostic::new(Code::Syntax, cause)
            .at(Location::line(
                file,
                error.location().map_or(1, |at| at.line())
            ))
            .help(hint)
    )
}

pub fn to_string(value: &Value) -> Result<String> {
    Ok(serde_yaml::to_string(value)?)
}

/// Reads a document, but refuses one that aliases would blow up, or that repeats a key.
#[derive(Clone, Copy)]
struct Budget<'a> {
    bytes_left: &'a Cell<u64>,
    depth: usize,
    is_loose: bool,
    /// The parser gives a number's spelling only to one who knows beforehand where the numbers are.
    first_reading: Option<&'a Value>,
}

impl Budget<'_> {
    fn inside(self, index: impl serde_json::value::Index) -> Self {
        Self {
            first_reading: self.first_reading.and_then(|value| value.get(index)),
            ..self
        }
    }

    fn spend<E: de::Error>(self, bytes: usize) -> Result<(), E> {
        let left = self.bytes_left.get().checked_sub(bytes as u64);
        let left = left.ok_or_else(|| {
            E::custom(format!(
                "expands past the limit of {} MiB",
                TEXT_LIMIT >> 20
            ))
        })?;
        self.bytes_left.set(left);
        Ok(())
    }
}

impl<'de> DeserializeSeed<'de> for Budget<'_> {
    type Value = Value;
    fn deserialize<D: de::Deserializer<'de>>(self, input: D) -> Result<Value, D::Error> {
        if self.depth > NESTING_LIMIT {
            return Err(de::Error::custom(format!(
                "nested deeper than the limit of {NESTING_LIMIT}"
            )));
        }
        self.spend(size_of::<Value>())?;
        if let Some(number) = self.first_reading.filter(|value| value.is_f64()) {
            let (spelt, printed) = (String::deserialize(input)?, number.to_string());
            return Ok(if spelt == printed {
                number.clone()
            } else {
                spelt.into()
            });
        }
        input.deserialize_any(Self {
            depth: self.depth + 1,
            ..self
        })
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
        (0_usize..)
            .map_while(|index| items.next_element_seed(self.inside(index)).transpose())
            .collect()
    }

    fn visit_map<A: MapAccess<'de>>(self, mut pairs: A) -> Result<Value, A::Error> {
        let (mut map, mut merged) = (serde_json::Map::new(), Vec::new());
        while let Some(key) = pairs.next_key::<String>()? {
            self.spend(key.len())?;
            if !self.is_loose && map.contains_key(&key) {
                return Err(de::Error::custom(format!("the key `{key}` is given twice")));
            }
            if !self.is_loose && key.starts_with(FALSE_SPACES) {
                return Err(de::Error::custom(format!(
                    "the key `{}` is not indented with spaces",
                    key.trim()
                )));
            }
            let value = pairs.next_value_seed(self.inside(&key))?;
            if key == "<<" {
                merged = value.as_array().cloned().unwrap_or_else(|| vec![value]);
            } else {
                map.insert(key, value);
            }
        }
        for defaults in merged {
            let Value::Object(defaults) = defaults else {
                return Err(de::Error::custom("`<<` merges only maps"));
            };
            defaults
                .into_iter()
                .for_each(|(key, value)| _ = map.entry(key).or_insert(value));
        }
        Ok(map.into())
    }
}

/// See `locate`. The parser tells a position only in an error, so this fails on purpose at the value.
pub fn line_of(source: &str, path: &[impl AsRef<str>]) -> usize {
    let path: Vec<&str> = path.iter().map(AsRef::as_ref).collect();
    let found = (1..=path.len()).rev().find_map(|depth| {
        let stopped = Seek(&path[..depth]).deserialize(serde_yaml::Deserializer::from_str(source));
        Some(stopped.err()?.location()?.line())
    });
    found.unwrap_or(1)
}

/// Walks down a path, and stops with an error at its end.
#[derive(Clone, Copy)]
struct Seek<'a>(&'a [&'a str]);

/// Reads a key or an item, and tells whether it is the text `wanted`. If that ends the path, it stops there.
struct Scalar<'a> {
    wanted: &'a str,
    is_last: bool,
}

impl<'de> DeserializeSeed<'de> for Seek<'_> {
    type Value = ();

    fn deserialize<D: de::Deserializer<'de>>(self, input: D) -> Result<(), D::Error> {
        input.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Seek<'_> {
    type Value = ();

    // A scalar is not what this expects, so it stops the walk, on its own line.
    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a map or a list")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut pairs: A) -> Result<(), A::Error> {
        let [wanted, rest @ ..] = self.0 else {
            return Err(de::Error::custom("here"));
        };
        while let Some(is_wanted) = pairs.next_key_seed(Scalar {
            wanted,
            is_last: rest.is_empty(),
        })? {
            if is_wanted {
                pairs.next_value_seed(Seek(rest))?;
            } else {
                pairs.next_value::<de::IgnoredAny>()?;
            }
        }
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        let [wanted, rest @ ..] = self.0 else {
            return Err(de::Error::custom("here"));
        };
        let Ok(index) = wanted.parse::<usize>() else {
            while items
                .next_element_seed(Scalar {
                    wanted,
                    is_last: true,
                })?
                .is_some()
            {}
            return Ok(());
        };
        for _ in 0..index {
            items.next_element::<de::IgnoredAny>()?;
        }
        items.next_element_seed(Seek(rest))?;
        while items.next_element::<de::IgnoredAny>()?.is_some() {}
        Ok(())
    }
}

impl<'de> DeserializeSeed<'de> for Scalar<'_> {
    type Value = bool;

    fn deserialize<D: de::Deserializer<'de>>(self, input: D) -> Result<bool, D::Error> {
        input.deserialize_str(self)
    }
}

impl Visitor<'_> for Scalar<'_> {
    type Value = bool;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a text")
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<bool, E> {
        if self.is_last && text == self.wanted {
            return Err(E::custom("here"));
        }
        Ok(text == self.wanted)
    }
}
