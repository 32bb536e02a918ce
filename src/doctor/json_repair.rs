//! Repairs to JSON, made as splices, so that what has not changed keeps its layout.

use std::ops::Range;

use jsonc_parser::common::Ranged;
use jsonc_parser::tokens::Token;
use jsonc_parser::{Scanner, ScannerOptions, ast};
use serde_json::{Value, json};

use crate::base::{edit, json};

/// The comments and trailing commas, in order.
pub fn non_strict_parts(source: &str) -> Vec<Range<usize>> {
    let mut scanner = Scanner::new(source, &ScannerOptions::default());
    let mut parts = Vec::new();
    let mut last_comma = None;
    while let Ok(Some(token)) = scanner.scan() {
        let range = scanner.token_start()..scanner.token_end();
        match token {
            Token::CommentLine(_) | Token::CommentBlock(_) => parts.push(range),
            Token::Comma => last_comma = Some(range),
            Token::CloseBrace | Token::CloseBracket => parts.extend(last_comma.take()),
            _ => last_comma = None,
        }
    }
    parts.sort_by_key(|part| part.start);
    parts
}

/// Cuts the parts, and each line that held nothing else.
pub fn without(source: &str, parts: &[Range<usize>]) -> String {
    let mut kept = String::new();
    let mut rest = 0;
    for part in parts {
        let before = source.get(rest..part.start).unwrap_or_default();
        kept += before.trim_end_matches([' ', '\t']);
        rest = part.start + source[part.clone()].trim_end_matches('\r').len();

        let is_line_empty = kept.is_empty() || kept.ends_with('\n');
        let line_end = ["\n", "\r\n"]
            .into_iter()
            .find(|end| source[rest..].starts_with(end));
        if is_line_empty && let Some(line_end) = line_end {
            rest += line_end.len();
        }
    }
    kept + &source[rest..]
}

/// `source`, which holds `old`, changed to hold `new`. Where splices fail, it is printed anew.
pub fn rewrite(source: &str, old: &Value, new: &Value) -> String {
    let mut splices = Vec::new();
    if let Ok(tree) = edit::json::syntax_tree("", source) {
        changed_scalars(&tree, old, new, &mut splices);
    }
    let mut source = source.to_owned();
    for splice in splices.into_iter().rev() {
        source.replace_range(splice.range, &splice.text);
    }

    let read = |source: &str| json::parse::<Value>(source, "").unwrap_or_default();
    let so_far = read(&source);
    match set_keys(source, &[], &so_far, new) {
        Some(source) if read(&source) == *new => source,
        _ => format!("{new:#}\n"),
    }
}

struct Splice {
    range: Range<usize>,
    text: String,
}

/// Strings, numbers and switches are replaced one by one, so that a list on one line stays so.
fn changed_scalars(node: &ast::Value, old: &Value, new: &Value, splices: &mut Vec<Splice>) {
    match node {
        _ if old == new => {}
        ast::Value::Object(map) => {
            for pair in &map.properties {
                let key = pair.name.as_str();
                changed_scalars(&pair.value, &old[key], &new[key], splices);
            }
        }
        ast::Value::Array(list) => {
            for (index, item) in list.elements.iter().enumerate() {
                changed_scalars(item, &old[index], &new[index], splices);
            }
        }
        _ if new.is_null() || new.is_object() => {}
        _ => splices.push(Splice {
            range: node.start()..node.end(),
            text: new.to_string(),
        }),
    }
}

fn set_keys(mut source: String, keys: &[&str], old: &Value, new: &Value) -> Option<String> {
    let (Some(before), Some(after)) = (old.as_object(), new.as_object()) else {
        return set(&source, keys, Some(new));
    };
    for (key, value) in after {
        if before.get(key) != Some(value) {
            source = set_keys(source, &[keys, &[key.as_str()]].concat(), &old[key], value)?;
        }
    }
    for key in before.keys().filter(|key| !after.contains_key(*key)) {
        source = set(&source, &[keys, &[key.as_str()]].concat(), None)?;
    }
    Some(source)
}

fn set(source: &str, keys: &[&str], value: Option<&Value>) -> Option<String> {
    edit::json::set_key("", source, keys, value).ok()
}

/// Adds to the list at `keys`, which is made if need be. `None` if something else is in the way.
pub fn extend_list(mut value: &mut Value, keys: &[&str], items: &[Value]) -> Option<()> {
    for key in keys {
        if !value.is_null() && !value.is_object() {
            return None;
        }
        value = &mut value[*key];
    }
    if value.is_null() {
        *value = json!([]);
    }
    let list = value.as_array_mut()?;
    for item in items {
        if !list.contains(item) {
            list.push(item.clone());
        }
    }
    Some(())
}

/// Takes a key out of an object. The other keys keep their order.
pub fn remove_key(value: &mut Value, key: &str) -> Option<Value> {
    value.as_object_mut()?.shift_remove(key)
}
