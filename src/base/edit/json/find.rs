//! Finds a value in the syntax tree, or else the container that should hold it.

use std::ops::Range;

use anyhow::{Result, bail};
use jsonc_parser::common::Ranged;
use jsonc_parser::{ParseOptions, ast};
use serde_json::Value;

use crate::base::diagnostic::{Code, Diagnostic, Location};
use crate::base::{json, text};

/// The value under some keys, or one item of the list that is there.
#[derive(Clone, Copy)]
pub struct Address<'a> {
    pub keys: &'a [String],
    /// Recognises the item. Of several, the last one counts.
    pub item: Option<&'a dyn Fn(&Value) -> bool>,
}

/// The way to an address, as far as it exists.
pub(super) struct Trail<'a> {
    pub steps: Vec<Step<'a>>,
    /// The value itself, or the innermost container on the way to it.
    pub end: &'a ast::Value<'a>,
    pub has_arrived: bool,
}

/// A container that was passed, and which of its children led on.
pub(super) struct Step<'a> {
    pub container: &'a ast::Value<'a>,
    pub index: usize,
}

impl Address<'_> {
    pub(super) fn find<'a>(
        self,
        file: &str,
        source: &str,
        root: &'a ast::Value<'a>,
    ) -> Result<Trail<'a>> {
        let mut trail = Trail {
            steps: Vec::new(),
            end: root,
            has_arrived: false,
        };
        for depth in 0..self.keys.len() + usize::from(self.item.is_some()) {
            let next = match (trail.end, self.keys.get(depth), self.item) {
                (ast::Value::Object(object), Some(key), _) => field(object, key),
                (ast::Value::Array(list), None, Some(is_wanted)) => {
                    let mut items = list.elements.iter().enumerate();
                    items.rfind(|(_, item)| is_wanted(&value_of(source, item)))
                }
                (other, key, _) => {
                    let name = self.keys[..depth].join(".");
                    let kind = if key.is_some() { "an object" } else { "a list" };
                    bail!(
                        Diagnostic::new(Code::Invalid, format!("`{name}` must be {kind}"))
                            .at(Location::line(file, text::line_at(source, other.start())))
                            .help("correct it and run again")
                    );
                }
            };
            let Some((index, child)) = next else {
                return Ok(trail);
            };
            trail.steps.push(Step {
                container: trail.end,
                index,
            });
            trail.end = child;
        }
        trail.has_arrived = true;
        Ok(trail)
    }

    /// `value` inside the containers that this address names from `depth` on.
    pub(super) fn wrap(self, depth: usize, value: &Value) -> Value {
        let innermost = match self.item {
            Some(_) => Value::Array(vec![value.clone()]),
            None => value.clone(),
        };
        json::nest(&self.keys[depth..], innermost)
    }
}

/// The index and value of a key. Of a repeated key the last counts, as it does for a reader.
pub fn field<'a>(object: &'a ast::Object<'a>, key: &str) -> Option<(usize, &'a ast::Value<'a>)> {
    let index = object
        .properties
        .iter()
        .rposition(|pair| pair.name.as_str() == key)?;
    Some((index, &object.properties[index].value))
}

pub fn value_of(source: &str, node: &ast::Value) -> Value {
    jsonc_parser::parse_to_serde_value(&source[span(node)], &ParseOptions::default())
        .unwrap_or_default()
}

pub fn span(node: &impl Ranged) -> Range<usize> {
    node.start()..node.end()
}

pub fn children(container: &ast::Value) -> Vec<Range<usize>> {
    match container {
        ast::Value::Object(map) => map.properties.iter().map(span).collect(),
        ast::Value::Array(list) => list.elements.iter().map(span).collect(),
        _ => Vec::new(),
    }
}
