//! The only module of the binary that names `serde_yaml`, which is archived upstream.

mod bounded;
mod emit;

use std::cell::Cell;
use std::fmt::Display;

use anyhow::{Result, bail};
use serde::de::{self, DeserializeOwned, DeserializeSeed};
use serde_json::Value;

use super::diagnostic::{Code, Diagnostic, Location};
use super::disk::{NESTING_LIMIT, TEXT_LIMIT};
use super::text;
use bounded::{BoundedValue, Keys};
pub use emit::{map_to_string, to_string};

/// These look like a space, and come with text pasted from a web page or typed in Japanese.
const FALSE_SPACES: [char; 2] = ['\u{a0}', '\u{3000}'];

pub fn parse<T: DeserializeOwned>(source: &str, file: impl Display) -> Result<T> {
    let value = read(source, &file, Keys::Strict, None)?;
    let mismatch = match T::deserialize(value) {
        Ok(parsed) => return Ok(parsed),
        Err(mismatch) => mismatch,
    };

    // The value does not fit the type. Parsing the text straight into the type tells on which line,
    // and may even succeed, as it takes `name: 1.10` for a string. It cannot apply merge keys.
    let direct = if source.contains("<<:") {
        Err(de::Error::custom(mismatch))
    } else {
        serde_yaml::from_str(source)
    };
    direct.map_err(|error| explain(&error, source, &file).into())
}

/// For fields that are passed on to another program: a repeated key replaces the earlier one, and
/// `1.10` stays that text.
pub fn parse_loosely(source: &str, file: impl Display) -> Result<Value> {
    let value = read(source, &file, Keys::Lenient, None)?;
    if has_decimal(&value)
        && let Ok(as_spelt) = read(source, &file, Keys::Lenient, Some(&value))
    {
        return Ok(as_spelt);
    }
    Ok(value)
}

pub fn has_decimal(value: &Value) -> bool {
    match value {
        Value::Array(items) => items.iter().any(has_decimal),
        Value::Object(map) => map.values().any(has_decimal),
        scalar => scalar.is_f64(),
    }
}

/// Lets `visitor` read the text, and tells the line on which it failed, if it did.
pub(super) fn line_of_failure<'de>(
    source: &'de str,
    visitor: impl DeserializeSeed<'de>,
) -> Option<usize> {
    let error = visitor
        .deserialize(serde_yaml::Deserializer::from_str(source))
        .err()?;
    Some(error.location()?.line())
}

fn read(
    source: &str,
    file: &dyn Display,
    keys: Keys,
    first_reading: Option<&Value>,
) -> Result<Value> {
    // The scanner takes quadratic time on deep brackets, long before any value is built.
    let limit = 16 * NESTING_LIMIT;
    if source.len() > limit && text::bracket_depth(source, b"[{", b"]}") > limit {
        let message = format!("nested deeper than the limit of {NESTING_LIMIT}");
        bail!(
            Diagnostic::new(Code::Limit, message)
                .at(Location::line(file, 1))
                .help("flatten it")
        );
    }

    let root = BoundedValue {
        bytes_left: &Cell::new(2 * TEXT_LIMIT),
        depth: 0,
        keys,
        first_reading,
    };
    root.deserialize(serde_yaml::Deserializer::from_str(source))
        .map_err(|error| explain(&error, source, file).into())
}

fn explain(error: &serde_yaml::Error, source: &str, file: &dyn Display) -> Diagnostic {
    // The library offers no kinds of error, only a message with the position appended.
    let message = error.to_string();
    let cause = message
        .split_once(" at line ")
        .map_or(&*message, |(cause, _)| cause);
    let line = error.location().map_or(1, |at| at.line());
    let fault = Diagnostic::new(Code::Syntax, cause).at(Location::line(file, line));

    if let Some(index) = source.lines().position(has_false_space) {
        let line = index + 1;
        fault.help(format!(
            "line {line} has a no-break or full-width space, so type a plain one"
        ))
    } else if cause.contains("mapping values are not allowed") {
        fault.help("put quotes around a value that holds `: `")
    } else if cause.contains("cannot start any token") {
        fault.help("indent with spaces, and quote a value that starts with a sign")
    } else if cause.contains("alphabetic or numeric") {
        fault.help("put quotes around a value that starts with `*`")
    } else {
        fault.help("correct the YAML and run again")
    }
}

/// Whether one stands where YAML needs a real space: in the indent, or after the key's colon.
fn has_false_space(line: &str) -> bool {
    let line = line.trim_start_matches([' ', '-']);
    line.starts_with(FALSE_SPACES)
        || line
            .split_once(':')
            .is_some_and(|(_, rest)| rest.starts_with(FALSE_SPACES))
}
