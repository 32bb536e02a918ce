//! The changes to a JSON text, each laid out like the text around it.

use std::ops::Range;

use anyhow::Result;
use jsonc_parser::ast;
use jsonc_parser::common::Ranged;
use serde::Serialize;
use serde_json::Value;
use serde_json::ser::{PrettyFormatter, Serializer};

use super::comments;
use super::find::{children, span};
use crate::base::text;

/// A range of the source, and what takes its place.
pub struct Splice {
    range: Range<usize>,
    text: String,
}

impl Splice {
    pub fn new(range: Range<usize>, text: String) -> Self {
        Self { range, text }
    }

    pub fn apply(&self, source: &str) -> String {
        [
            &source[..self.range.start],
            &self.text,
            &source[self.range.end..],
        ]
        .concat()
    }
}

pub fn replace(source: &str, old: &ast::Value, value: &Value) -> Result<Splice> {
    let printed = print(source, value, indent_at(source, old.start()))?;
    Ok(Splice::new(span(old), printed))
}

/// Adds a last child: to an object under `key`, or to a list without one.
pub fn append(
    source: &str,
    container: &ast::Value,
    key: Option<&str>,
    value: &Value,
) -> Result<Splice> {
    let label = key
        .map(|key| format!("{}: ", Value::from(key)))
        .unwrap_or_default();
    let newline = text::line_ending(source);

    let Some(last) = children(container).pop() else {
        let outer = indent_at(source, container.start());
        let inner = format!("{outer}{}", indent_unit(source));
        let interior = container.start() + 1..container.end() - 1;
        let comments = source[interior.clone()].trim_end();
        let printed = print(source, value, &inner)?;
        let filled = format!("{comments}{newline}{inner}{label}{printed}{newline}{outer}");
        return Ok(Splice::new(interior, filled));
    };

    // Comments after the last child stay with it, unless they follow a trailing comma.
    let tail = source[last.end..container.end() - 1].trim_end();
    let has_comma = tail.trim_start().starts_with(',');
    let comments = if tail.contains('/') && !has_comma {
        tail
    } else {
        ""
    };
    let is_one_line = !source[container.start()..last.start].contains('\n');
    let addition = if is_one_line && comments.is_empty() {
        format!(", {label}{value}")
    } else {
        let indent = indent_at(source, last.start);
        let printed = print(source, value, indent)?;
        format!(",{comments}{newline}{indent}{label}{printed}")
    };
    Ok(Splice::new(last.end..last.end + comments.len(), addition))
}

/// Cuts one of several children and one comma, and keeps any comment between the children.
pub fn cut_child(source: &str, children: &[Range<usize>], index: usize) -> Splice {
    let child = &children[index];
    let gap = gap_to_cut(source, children, index);
    let cut = gap.start.min(child.start)..gap.end.max(child.end);

    let mut kept = source[gap].to_owned();
    let comments = comments(&kept);
    let Some(last) = comments.last() else {
        return Splice::new(cut, String::new());
    };

    // A line comment needs a line break after it, so the gap's own stays unless another follows.
    let is_block_comment = kept[last.clone()].starts_with("/*");
    let rest = source[cut.end..].trim_start_matches([' ', '\t']);
    if is_block_comment || rest.starts_with(['\r', '\n']) {
        kept.truncate(kept.trim_end().len());
    }

    let is_in_comment = |at: &usize| comments.iter().any(|comment| comment.contains(at));
    let mut commas = kept.match_indices(',').map(|(at, _)| at);
    if let Some(at) = commas.find(|at| !is_in_comment(at)) {
        kept.remove(at);
    }
    Splice::new(cut, kept)
}

/// The text between a child and a neighbour: that before it, unless it holds a comment.
fn gap_to_cut(source: &str, children: &[Range<usize>], index: usize) -> Range<usize> {
    let child = &children[index];
    if index == 0 {
        return child.end..children[1].start;
    }
    let before = children[index - 1].end..child.start;
    match children.get(index + 1) {
        Some(next) if source[before.clone()].contains('/') => child.end..next.start,
        _ => before,
    }
}

fn indent_at(source: &str, offset: usize) -> &str {
    let line = &source[source[..offset].rfind('\n').map_or(0, |at| at + 1)..];
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}

/// One level of indentation, as the file has it.
fn indent_unit(source: &str) -> &str {
    let mut indents = source
        .match_indices('\n')
        .map(|(at, _)| indent_at(source, at + 1));
    indents.find(|indent| !indent.is_empty()).unwrap_or("  ")
}

fn print(source: &str, value: &Value, indent: &str) -> Result<String> {
    let mut printer = Serializer::with_formatter(
        Vec::new(),
        PrettyFormatter::with_indent(indent_unit(source).as_bytes()),
    );
    value.serialize(&mut printer)?;
    Ok(String::from_utf8(printer.into_inner())?
        .replace('\n', &format!("{}{indent}", text::line_ending(source))))
}
