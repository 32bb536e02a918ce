//! The line of every value in a JSON or TOML file. A file may declare thousands of things, so it is
//! parsed once for all of them.

use std::collections::HashMap;

use jsonc_parser::ast;
use jsonc_parser::common::Ranged;

use crate::base::edit;

/// For one value. A caller with many keeps the `Outline`.
pub fn in_json(source: &str, path: &[impl AsRef<str>]) -> usize {
    Outline::of_json(source).line_of(path)
}

pub struct Outline {
    line: usize,
    below: HashMap<String, Self>,
}

impl Outline {
    pub fn of_json(text: &str) -> Self {
        match edit::json::syntax_tree("", text) {
            Ok(root) => Self::of_json_value(&root, 1, &LineEnds::of(text)),
            Err(_) => Self::leaf(1),
        }
    }

    pub fn of_toml(text: &str) -> Self {
        match toml_edit::Document::parse(text) {
            Ok(document) => Self::of_toml_item(document.as_item(), 1, &LineEnds::of(text)),
            Err(_) => Self::leaf(1),
        }
    }

    pub fn line_of(&self, path: &[impl AsRef<str>]) -> usize {
        let mut node = self;
        for step in path {
            match node.below.get(step.as_ref()) {
                Some(child) => node = child,
                None => break,
            }
        }
        node.line
    }

    fn leaf(line: usize) -> Self {
        Self {
            line,
            below: HashMap::new(),
        }
    }

    fn of_json_value(value: &ast::Value, line: usize, ends: &LineEnds) -> Self {
        let mut below = HashMap::new();
        if let Some(map) = value.as_object() {
            for pair in &map.properties {
                let child = Self::of_json_value(&pair.value, ends.line_at(pair.start()), ends);
                below.insert(pair.name.as_str().to_owned(), child);
            }
        } else if let Some(list) = value.as_array() {
            // Backwards, so that the first of two equal texts stays.
            for (index, item) in list.elements.iter().enumerate().rev() {
                let child = Self::of_json_value(item, ends.line_at(item.start()), ends);
                if let Some(text) = item.as_string_lit() {
                    below.insert(text.value.to_string(), Self::leaf(child.line));
                }
                below.entry(index.to_string()).or_insert(child);
            }
        }
        Self { line, below }
    }

    fn of_toml_item(item: &toml_edit::Item, line: usize, ends: &LineEnds) -> Self {
        let mut below = HashMap::new();
        if let Some(table) = item.as_table_like() {
            for (name, child) in table.iter() {
                let span = table.key(name).and_then(toml_edit::Key::span);
                let start = span.map_or(line, |span| ends.line_at(span.start));
                below.insert(name.to_owned(), Self::of_toml_item(child, start, ends));
            }
        }
        Self { line, below }
    }
}

/// The offsets at which the lines of a text end.
struct LineEnds(Vec<usize>);

impl LineEnds {
    fn of(text: &str) -> Self {
        Self(text.match_indices('\n').map(|(at, _)| at).collect())
    }

    fn line_at(&self, offset: usize) -> usize {
        self.0.partition_point(|end| *end < offset) + 1
    }
}
