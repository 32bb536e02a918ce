//! Markdown frontmatter, read as leniently as Claude Code reads it.

use anyhow::Result;
use serde_json::Value;

use super::text::{self, BOM};
use super::{json, yaml};

/// The YAML between the fences, if the first line opens one, and the body.
pub fn split(source: &str) -> (Option<&str>, &str) {
    let source = source.trim_start_matches(BOM);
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

/// The fields. As in the client, tabs may indent, and a plain value such as `a: b` or `**/*.rs` is taken as text, but
/// not one in broken quotes. An error counts lines from the start of `head`.
pub fn read(head: &str) -> Result<json::Map> {
    let as_it_is = |text: &str| match yaml::parse_loosely(text, "")? {
        Value::Object(fields) => Ok(fields),
        _ => yaml::parse::<Option<json::Map>>(text, "").map(Option::unwrap_or_default),
    };
    let is_in_quotes = |value: &str| {
        let has_signs = value.contains(|c| "{}[]*&#!|>%@`".contains(c)) || value.contains(": ");
        ['"', '\'']
            .iter()
            .any(|&quote| value.starts_with(quote) && (value.ends_with(quote) || !has_signs))
    };
    let mended = |line: &str| match line
        .split_once(": ")
        .map(|(key, value)| (key, value.trim()))
    {
        Some((key, value))
            if !key.starts_with([' ', '-', '#'])
                && !is_in_quotes(value)
                && as_it_is(line).is_err() =>
        {
            format!("{key}: {}\n", Value::from(value))
        }
        _ => format!("{line}\n"),
    };
    as_it_is(head).or_else(|_| {
        let head = head.replace('\t', "  ");
        as_it_is(&head)
            .or_else(|error| as_it_is(&head.lines().map(mended).collect::<String>()).or(Err(error)))
    })
}

pub fn parse(head: &str) -> Option<json::Map> {
    read(head).ok()
}

pub fn fields(source: &str) -> json::Map {
    split(source).0.and_then(parse).unwrap_or_default()
}

/// Sets one text, leaving every other byte as it is. Where the layout defeats that, as in one `{ … }`, the fields are
/// printed anew. A file without readable frontmatter stays as it is.
pub fn set(source: &str, key: &str, value: &str) -> String {
    let Some((head, mut expected)) = split(source).0.and_then(|head| Some((head, parse(head)?)))
    else {
        return source.into();
    };
    let (start, newline) = (
        source.find('\n').map_or(0, |at| at + 1),
        text::line_ending(head),
    );
    let print = |fields: Value| {
        yaml::to_string(&fields)
            .unwrap_or_default()
            .replace('\n', newline)
    };
    let mut line = Some(print(json::nest(&[key], value.into())));
    let mut edited = String::new();
    let mut replacing = false;
    for old in head.split_inclusive('\n') {
        replacing = old
            .strip_prefix(key)
            .is_some_and(|rest| rest.starts_with(':'))
            || replacing && old.starts_with(' ');
        edited += &if replacing {
            line.take().unwrap_or_default()
        } else {
            old.into()
        };
    }
    edited.extend(line);
    expected.insert(key.into(), value.into());
    if parse(&edited).as_ref() != Some(&expected) {
        edited = print(expected.into());
    }
    [&source[..start], &edited, &source[start + head.len()..]].concat()
}

/// A list, or a text split at the commas that are outside brackets: `Agent(a, b), Read` is two entries.
pub fn list(value: &Value) -> Vec<String> {
    let Some(text) = value.as_str() else {
        return value
            .as_array()
            .into_iter()
            .flatten()
            .map(json::plain)
            .collect();
    };
    let mut depth = 0_i32;
    let entries = text.split(|c| {
        depth += i32::from("({".contains(c)) - i32::from(")}".contains(c));
        c == ',' && depth <= 0
    });
    entries
        .map(str::trim)
        .filter(|entry| !entry.is_empty())
        .map(str::to_owned)
        .collect()
}
