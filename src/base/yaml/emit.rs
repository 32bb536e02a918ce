//! Prints YAML that readers of version 1.1, such as `PyYAML`, understand as we do.

use std::sync::LazyLock;

use anyhow::Result;
use regex_lite::Regex;
use serde_yaml::Value;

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
pub fn to_string(value: &impl serde::Serialize) -> Result<String> {
    let plain = serde_yaml::to_value(value)?;
    let printed = serde_yaml::to_string(&plain)?;
    if !has_misread(&plain) {
        return Ok(printed);
    }
    let mut mark = String::from("Quote");
    while printed.contains(&mark) {
        mark.push('x');
    }
    mark.push('Z');
    Ok(serde_yaml::to_string(&with_marks(plain, &mark))?.replace(&mark, "'"))
}

fn has_misread(value: &Value) -> bool {
    match value {
        Value::String(text) => is_misread(text),
        Value::Sequence(items) => items.iter().any(has_misread),
        Value::Mapping(fields) => fields.keys().chain(fields.values()).any(has_misread),
        _ => false,
    }
}

fn with_marks(value: Value, mark: &str) -> Value {
    match value {
        Value::String(text) if is_misread(&text) => format!("{mark}{text}{mark}").into(),
        Value::Sequence(items) => items.into_iter().map(|it| with_marks(it, mark)).collect(),
        Value::Mapping(fields) => Value::Mapping(
            fields
                .into_iter()
                .map(|(key, value)| (with_marks(key, mark), with_marks(value, mark)))
                .collect(),
        ),
        other => other,
    }
}

fn is_misread(text: &str) -> bool {
    static PATTERN: LazyLock<Option<Regex>> = LazyLock::new(|| Regex::new(NUMBER_OR_DATE).ok());
    if text.starts_with(|c: char| c.is_ascii_digit() || "+-.".contains(c)) {
        return PATTERN.as_ref().is_some_and(|it| it.is_match(text));
    }
    BOOLEANS.contains(&text)
}
