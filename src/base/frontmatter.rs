//! Markdown frontmatter, read as leniently as the programs that it is written for.

use anyhow::Result;
use serde_json::Value;

use super::text;
use super::{json, yaml};

/// The YAML between the fences, if the first line opens one, and the body.
pub fn split(source: &str) -> (Option<&str>, &str) {
    let is_fence = |line: &str| line.trim_end() == "---";
    let mut lines = source.split_inclusive('\n');
    let Some(start) = lines.next().filter(|line| is_fence(line)).map(str::len) else {
        return (None, source);
    };
    let mut end = start;
    for line in lines {
        if is_fence(line) {
            return (Some(&source[start..end]), &source[end + line.len()..]);
        }
        end += line.len();
    }
    (None, source)
}

/// The fields. Tabs may indent, and a plain value such as `a: b` or `**/*.rs` is taken as text, but
/// one in broken quotes is not. An error counts lines from the start of `head`.
pub fn read(head: &str) -> Result<json::Map> {
    if let Ok(fields) = read_as_written(head) {
        return Ok(fields);
    }
    let head = head.replace('\t', "  ");
    read_as_written(&head).or_else(|error| {
        let quoted: String = head.lines().map(quote_if_unreadable).collect();
        read_as_written(&quoted).or(Err(error))
    })
}

fn read_as_written(head: &str) -> Result<json::Map> {
    match yaml::parse_loosely(head, "")? {
        Value::Object(fields) => Ok(fields),
        // An empty head has no fields. For anything else, this gives the error its line.
        _ => yaml::parse::<Option<json::Map>>(head, "").map(Option::unwrap_or_default),
    }
}

/// The line with its line break. A top-level value that YAML would refuse is put in quotes.
fn quote_if_unreadable(line: &str) -> String {
    if let Some((key, value)) = line.split_once(": ")
        && !key.starts_with([' ', '-', '#'])
        && !is_meant_as_quoted(value.trim())
        && read_as_written(line).is_err()
    {
        return format!("{key}: {}\n", Value::from(value.trim()));
    }
    format!("{line}\n")
}

fn is_meant_as_quoted(value: &str) -> bool {
    let has_signs = value.contains(|c| "{}[]*&#!|>%@`".contains(c)) || value.contains(": ");
    ['"', '\'']
        .iter()
        .any(|&quote| value.starts_with(quote) && (value.ends_with(quote) || !has_signs))
}

pub fn parse(head: &str) -> Option<json::Map> {
    read(head).ok()
}

pub fn fields(source: &str) -> json::Map {
    split(source).0.and_then(parse).unwrap_or_default()
}

/// Sets one field, leaving every other byte as it is. Where the layout defeats that, as in one
/// `{ … }`, the fields are printed anew. A file without readable frontmatter stays as it is.
pub fn set(source: &str, key: &str, value: impl Into<Value>) -> String {
    let value = value.into();
    let (Some(head), _) = split(source) else {
        return source.into();
    };
    let Some(mut expected) = parse(head) else {
        return source.into();
    };
    expected.insert(key.into(), value.clone());

    let print = |fields: Value| {
        let printed = yaml::to_string(&fields).unwrap_or_default();
        printed.replace('\n', text::line_ending(head))
    };
    let mut edited = replace_field(head, key, print(json::nest(&[key], value)));
    if parse(&edited).as_ref() != Some(&expected) {
        edited = print(expected.into());
    }

    let start = source.find('\n').map_or(0, |at| at + 1);
    [&source[..start], &edited, &source[start + head.len()..]].concat()
}

/// Puts `printed` in place of the key's line and the indented ones below it, or else at the end.
fn replace_field(head: &str, key: &str, mut printed: String) -> String {
    let opening = format!("{key}:");
    let mut edited = String::new();
    let mut is_in_field = false;
    for line in head.split_inclusive('\n') {
        is_in_field = line.starts_with(&opening) || (is_in_field && line.starts_with([' ', '-']));
        if is_in_field {
            edited += &std::mem::take(&mut printed);
        } else {
            edited += line;
        }
    }
    edited + &printed
}

/// A list, or a text split at the commas outside brackets: `Agent(a, b), Read` is two entries.
pub fn list(value: &Value) -> Vec<String> {
    let text = match value {
        Value::String(text) => text,
        Value::Array(items) => return items.iter().map(json::plain).collect(),
        _ => return Vec::new(),
    };
    let mut depth = 0_i32;
    let entries = text.split(|c| {
        match c {
            '(' | '{' => depth += 1,
            ')' | '}' => depth -= 1,
            _ => {}
        }
        c == ',' && depth <= 0
    });
    entries
        .map(str::trim)
        .filter(|entry| !entry.is_empty())
        .map(str::to_owned)
        .collect()
}
