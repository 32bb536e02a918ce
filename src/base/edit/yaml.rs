//! Edits the top level of a YAML file as text, so that comments and layout stay.

use std::ops::Range;

use anyhow::{Result, bail};
use serde_json::Value;

use crate::base::diagnostic::{Code, Diagnostic, Location};
use crate::base::text;
use crate::base::{json, locate, yaml};

/// Adds an item to the list under `key`, which must be the last thing in the file.
pub fn append(file: &str, source: &str, key: &str, item: &Value) -> Result<String> {
    let read = |source: &str| -> Result<json::Map> {
        Ok(yaml::parse::<Option<_>>(source, file)?.unwrap_or_default())
    };
    let mut expected = read(source)?;
    let mut items = expected
        .get(key)
        .and_then(Value::as_array)
        .cloned()
        .unwrap_or_default();
    items.push(item.clone());
    expected.insert(key.into(), items.into());

    let newline = text::line_ending(source);
    let first_item = source
        .lines()
        .find(|line| line.trim_start().starts_with("- ") || line.trim() == "-");
    let indent = first_item.map_or("  ", |line| &line[..line.len() - line.trim_start().len()]);
    let mut edited = with_open_list(source, key);
    for line in yaml::to_string(&serde_json::json!([item]))?.lines() {
        edited.extend([indent, line, newline]);
    }

    if read(&edited).ok() != Some(expected) {
        let line = locate::in_yaml(source, &[key]);
        bail!(
            Diagnostic::new(
                Code::Invalid,
                format!("cannot append to `{key}` as it is laid out")
            )
            .at(Location::line(file, line))
            .help("write it last in the file, one `- ` item a line")
        );
    }
    Ok(edited)
}

/// `source` with a line `key:` that items can follow, and with a final line break.
fn with_open_list(source: &str, key: &str) -> String {
    let newline = text::line_ending(source);
    let opening = format!("{key}:");
    let empty = format!("{key}: []");

    let mut edited = String::new();
    for line in source.split_inclusive('\n') {
        if line.starts_with(&empty) {
            edited += &line.replacen(&empty, &opening, 1);
        } else {
            edited += line;
        }
    }

    let has_key = edited.lines().any(|line| line.starts_with(&opening));
    if !edited.is_empty() && !edited.ends_with('\n') {
        edited += newline;
    }
    if !has_key {
        edited.extend([&opening, newline]);
    }
    edited
}

/// Sets top-level keys. Where the layout defeats that, as in one `{ … }`, the file is printed anew.
pub fn set(file: &str, source: &str, changes: &json::Map) -> Result<String> {
    let mut expected: json::Map = yaml::parse(source, file)?;
    expected.extend(changes.clone());

    let mut lines: Vec<String> = source.lines().map(|line| format!("{line}\n")).collect();
    for (key, value) in changes {
        let printed = yaml::to_string(&json::nest(&[key], value.clone()))?;
        lines.splice(lines_of_key(&lines, key), [printed]);
    }

    let edited = lines.concat();
    let reads_back = yaml::parse::<json::Map>(&edited, file).is_ok_and(|fields| fields == expected);
    if reads_back {
        Ok(edited)
    } else {
        yaml::to_string(&expected.into())
    }
}

/// The key's line and the indented ones below it. For a new key, the empty range at the end.
fn lines_of_key(lines: &[String], key: &str) -> Range<usize> {
    let opening = format!("{key}:");
    let Some(start) = lines.iter().position(|line| line.starts_with(&opening)) else {
        return lines.len()..lines.len();
    };
    let mut end = start + 1;
    for (index, line) in lines.iter().enumerate().skip(end) {
        if !line.starts_with([' ', '\n']) {
            break;
        }
        if !line.trim().is_empty() {
            end = index + 1;
        }
    }
    start..end
}
