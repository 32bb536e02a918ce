//! Finds `{{ vars.NAME }}` in text, and lets YAML hold one without quotes.

use std::ops::Range;

use serde_json::Value;

/// Characters for private use. In place of the braces they make a placeholder plain text to YAML.
const MASKS: [char; 2] = ['\u{10fffc}', '\u{10fffd}'];
const WORD: &str = "vars.";
const BLANKS: [char; 2] = [' ', '\t'];

pub struct Placeholder<'a> {
    pub name: &'a str,
    /// Its bytes in the text, with the braces.
    pub range: Range<usize>,
}

pub fn is_name(name: &str) -> bool {
    !name.is_empty() && name.chars().all(is_in_name)
}

fn is_in_name(c: char) -> bool {
    c.is_alphanumeric() || c == '_' || c == '-'
}

/// Whether a value can stand in a line without ending it.
pub fn is_one_line(value: &str) -> bool {
    let breaks = |c: char| c.is_control() || matches!(c, '\u{2028}' | '\u{2029}');
    !value.contains(|c| (breaks(c) && c != '\t') || MASKS.contains(&c))
}

/// `${{ vars.NAME }}` is none: that belongs to GitHub Actions.
pub fn all(text: &str) -> impl Iterator<Item = Placeholder<'_>> {
    memchr::memmem::find_iter(text.as_bytes(), WORD).filter_map(|at| {
        let before = text[..at].trim_end_matches(BLANKS).strip_suffix("{{")?;
        let rest = &text[at + WORD.len()..];
        let (name, rest) = rest.split_at(rest.find(|c| !is_in_name(c))?);
        let after = rest.trim_start_matches(BLANKS).strip_prefix("}}")?;
        if name.is_empty() || before.ends_with('$') {
            return None;
        }
        let range = before.len()..text.len() - after.len();
        Some(Placeholder { name, range })
    })
}

pub fn is_in(text: &str) -> bool {
    all(text).next().is_some()
}

/// Those for which `with` has no text stay. What is put in is not searched again.
pub fn replace(text: &str, mut with: impl FnMut(&Placeholder) -> Option<String>) -> String {
    let mut replaced = String::new();
    let mut done = 0;
    for found in all(text) {
        if let Some(value) = with(&found) {
            replaced.extend([&text[done..found.range.start], &value]);
            done = found.range.end;
        }
    }
    replaced + &text[done..]
}

/// YAML takes `a: {{ vars.b }}` for a map in a map. Once masked it is text, on the same line.
pub fn mask(yaml: &str) -> String {
    replace(yaml, |found| {
        let inner = &yaml[found.range.start + 2..found.range.end - 2];
        Some(format!("{}{inner}{}", MASKS[0], MASKS[1]))
    })
}

pub fn unmask(text: &str) -> String {
    text.replace(MASKS[0], "{{").replace(MASKS[1], "}}")
}

/// For what was parsed from masked YAML.
pub fn unmask_value(value: &Value) -> Value {
    map_texts(value, &mut unmask)
}

/// The value with each of its texts changed, keys too.
pub fn map_texts(value: &Value, change: &mut impl FnMut(&str) -> String) -> Value {
    match value {
        Value::String(text) => change(text).into(),
        Value::Array(items) => items.iter().map(|it| map_texts(it, change)).collect(),
        Value::Object(map) => map
            .iter()
            .map(|(key, it)| (change(key), map_texts(it, change)))
            .collect(),
        other => other.clone(),
    }
}
