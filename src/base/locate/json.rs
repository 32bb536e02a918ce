//! Follows a path through the syntax tree of a JSON text.

use jsonc_parser::common::Ranged;
use jsonc_parser::{CollectOptions, ParseOptions, ast};

use crate::base::text;

pub fn in_json(source: &str, path: &[impl AsRef<str>]) -> usize {
    let parsed =
        jsonc_parser::parse_to_ast(source, &CollectOptions::default(), &ParseOptions::default());
    let Some(root) = parsed.ok().and_then(|parsed| parsed.value) else {
        return 1;
    };
    let mut node = &root;
    let mut offset = 0;
    for step in path {
        let Some((start, child)) = child(node, step.as_ref()) else {
            break;
        };
        offset = start;
        node = child;
    }
    text::line_at(source, offset)
}

/// The value that `step` leads to, and the offset at which its key, or the item itself, starts.
fn child<'a>(node: &'a ast::Value<'a>, step: &str) -> Option<(usize, &'a ast::Value<'a>)> {
    match node {
        ast::Value::Object(map) => {
            let pair = map
                .properties
                .iter()
                .rfind(|pair| pair.name.as_str() == step)?;
            Some((pair.start(), &pair.value))
        }
        ast::Value::Array(list) => {
            let by_text = list
                .elements
                .iter()
                .find(|item| item.as_string_lit().is_some_and(|text| text.value == step));
            let item = by_text.or_else(|| list.elements.get(step.parse::<usize>().ok()?))?;
            Some((item.start(), item))
        }
        _ => None,
    }
}
