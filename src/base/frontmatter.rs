//! Markdown frontmatter, read as leniently as Claude Code reads it.

use serde_json::Value;

use super::text::{self, BOM};
use super::{json, yaml};

/// The YAML between the fences, if the first line opens one, and the body.
pub fn split(source: &str) -> (Option<&str>, &str) {
    let source = source.trim_start_matches(BOM);
    let is_fence = |line: &str| line.trim_end() == "---";
    let mut lines = source.split_inclusive('\n');
    let Some(start) = lines.next().filter(|line| is_fence(line)).map(str::len) else { return (None, source) };
    let mut end = start;
    for line in lines {
        if is_fence(line) {
            return (Some(&source[start..end]), &source[end + line.len()..]);
        }
        end += line.len();
    }
    (None, source)
}

/// The fields; `None` if they do not parse even with values such as `a: b` or `**/*.rs` taken as text.
pub fn parse(head: &str) -> Option<json::Map> {
    let strict = |text: &str| yaml::parse::<Option<json::Map>>(text, "").ok().map(Option::unwrap_or_default);
    let quoted = |line: &str| match line.split_once(": ") {
        Some((key, value)) if !key.starts_with([' ', '-', '#']) && strict(line).is_none() => {
            format!("{key}: {}\n", Value::from(value.trim()))
        }
        _ => format!("{line}\n"),
    };
    strict(head).or_else(|| strict(&head.lines().map(quoted).collect::<String>()))
}

pub fn fields(source: &str) -> json::Map {
    split(source).0.and_then(parse).unwrap_or_default()
}

/// Sets one scalar, leaving every other byte as it is. A file without frontmatter stays as it is.
pub fn set(source: &str, key: &str, value: &str) -> String {
    let (Some(head), body) = split(source) else { return source.into() };
    let start = source.find('\n').map_or(0, |at| at + 1);
    let plain = value.chars().all(|c| c.is_ascii_alphanumeric() || "-._".contains(c));
    let value = if plain { value.into() } else { Value::from(value).to_string() };
    let mut line = Some(format!("{key}: {value}{}", text::line_ending(&source[..source.len() - body.len()])));
    let mut edited = String::new();
    let mut replacing = false;
    for old in head.split_inclusive('\n') {
        replacing =
            old.strip_prefix(key).is_some_and(|rest| rest.starts_with(':')) || replacing && old.starts_with(' ');
        edited += &if replacing { line.take().unwrap_or_default() } else { old.into() };
    }
    format!("{}{edited}{}{}", &source[..start], line.unwrap_or_default(), &source[start + head.len()..])
}

/// A list, or a text split at the commas that are outside brackets: `Agent(a, b), Read` is two entries.
pub fn list(value: &Value) -> Vec<String> {
    let Some(text) = value.as_str() else { return value.as_array().into_iter().flatten().map(json::plain).collect() };
    let mut depth = 0_i32;
    let entries = text.split(|c| {
        depth += i32::from("({".contains(c)) - i32::from(")}".contains(c));
        c == ',' && depth <= 0
    });
    entries.map(str::trim).filter(|entry| !entry.is_empty()).map(str::to_owned).collect()
}
