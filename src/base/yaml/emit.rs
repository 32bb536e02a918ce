//! Prints YAML that readers of version 1.1, such as `PyYAML`, understand as we do.

use std::sync::LazyLock;

use anyhow::Result;
use regex_lite::Regex;
use serde_json::Value;

use crate::base::{json, placeholder};

const BOOLEANS: [&str; 16] = [
    "y", "Y", "yes", "Yes", "YES", "n", "N", "no", "No", "NO", "on", "On", "ON", "off", "Off",
    "OFF",
];
const NUMBER_OR_DATE: &str = r"(?x) ^(
      [-+]? ( 0b[01_]+ | 0x[0-9a-fA-F_]+ )
    | [-+]? [0-9][0-9_]* (:[0-5]?[0-9])* (\.[0-9_]*)? ([eE][-+]?[0-9]+)?
    | [-+]? \.[0-9][0-9_]* ([eE][-+]?[0-9]+)?
    | [0-9]{4}-[0-9]{1,2}-[0-9]{1,2}
      ( ([Tt]|\x20+) [0-9]{1,2}:[0-9]{2}:[0-9]{2} (\.[0-9]*)?
        ( \x20* (Z|[-+][0-9]{1,2}(:?[0-9]{2})?) )? )?
    )$";

/// The library quotes only what version 1.2 would misread, and cannot be told to quote more. So
/// each such text is printed between two marks, which then become its quotes.
pub fn to_string(value: &Value) -> Result<String> {
    let printed = serde_yaml::to_string(value)?;
    if !has_misread(value) {
        return Ok(printed);
    }
    let mut mark = String::from("Quote");
    while printed.contains(&mark) {
        mark.push('x');
    }
    mark.push('Z');
    let marked = placeholder::map_texts(value, &mut |text| {
        if is_misread(text) {
            format!("{mark}{text}{mark}")
        } else {
            text.into()
        }
    });
    Ok(serde_yaml::to_string(&marked)?.replace(&mark, "'"))
}

pub fn map_to_string(fields: &json::Map) -> Result<String> {
    if has_misread_field(fields) {
        return to_string(&fields.clone().into());
    }
    Ok(serde_yaml::to_string(fields)?)
}

fn has_misread_field(fields: &json::Map) -> bool {
    fields
        .iter()
        .any(|(key, it)| is_misread(key) || has_misread(it))
}

fn has_misread(value: &Value) -> bool {
    match value {
        Value::String(text) => is_misread(text),
        Value::Array(items) => items.iter().any(has_misread),
        Value::Object(fields) => has_misread_field(fields),
        _ => false,
    }
}

fn is_misread(text: &str) -> bool {
    static PATTERN: LazyLock<Option<Regex>> = LazyLock::new(|| Regex::new(NUMBER_OR_DATE).ok());
    if text.starts_with(|c: char| c.is_ascii_digit() || "+-.".contains(c)) {
        return PATTERN.as_ref().is_some_and(|it| it.is_match(text));
    }
    BOOLEANS.contains(&text)
}
