//! JSON edits as splices. A formatter would reflow the user's one-line lists, and could not undo that.

use std::ops::Range;

use anyhow::{Context, Result, anyhow, bail};
use jsonc_parser::common::Ranged;
use jsonc_parser::tokens::Token;
use jsonc_parser::{CollectOptions, ParseOptions, Scanner, ScannerOptions, ast};
use serde::Serialize;
use serde_json::Value;
use serde_json::ser::{PrettyFormatter, Serializer};

use super::{Found, Place, is_call, is_item, makes_call, pointer};
use crate::base::json;
use crate::base::text::{self, BOM};

/// A range of the source, and what takes its place.
type Splice = (Range<usize>, String);

pub fn read(file: &str, source: &str) -> Result<Value> {
    let source = source.trim_start_matches(BOM);
    if source.trim().is_empty() {
        return Ok(Value::Null);
    }
    // Gemini reads comments, and so its users write them.
    let comments = if file.starts_with(".gemini/") {
        comments(source)
    } else {
        Vec::new()
    };
    let mut bare = source.to_owned();
    for comment in comments.into_iter().rev() {
        bare.replace_range(
            comment.clone(),
            &format!(" {}", "\n".repeat(source[comment].matches('\n').count())),
        );
    }
    json::parse::<json::Map>(&bare, file).map(Value::Object)
}

fn comments(source: &str) -> Vec<Range<usize>> {
    let mut scanner = Scanner::new(source, &ScannerOptions::default());
    let tokens = std::iter::from_fn(|| {
        Some((
            scanner.scan().ok()??,
            scanner.token_start()..scanner.token_end(),
        ))
    });
    tokens
        .filter(|(token, _)| matches!(token, Token::CommentLine(_) | Token::CommentBlock(_)))
        .map(|(_, range)| range)
        .collect()
}

pub fn syntax_tree<'a>(file: &str, source: &'a str) -> Result<ast::Value<'a>> {
    let parsed =
        jsonc_parser::parse_to_ast(source, &CollectOptions::default(), &ParseOptions::default());
    let parsed =
        parsed.map_err(|error| anyhow!("{file}:{}: {}", error.line_display(), error.kind()))?;
    parsed
        .value
        .with_context(|| format!("{file}:1: holds no JSON value; write `{{}}` into it"))
}

/// Sets one key, or with `None` removes it. Every other byte stays.
pub fn set_key(file: &str, source: &str, keys: &[&str], value: Option<&Value>) -> Result<String> {
    let edited = set(
        file,
        Some(source),
        &Place::key(keys),
        value,
        &mut Found::new(),
    )?;
    Ok(edited.unwrap_or_else(|| "{}\n".into()))
}

/// For the code that owns entries; all other code uses `set_key`.
pub fn set(
    file: &str,
    source: Option<&str>,
    place: &Place,
    value: Option<&Value>,
    found: &mut Found,
) -> Result<Option<String>> {
    let (keys, id) = match place {
        Place::Key(keys) => (keys, None),
        Place::Item(keys, id) => (keys, Some(id.as_str())),
        Place::Block => bail!("{file} is JSON and cannot hold a marked block"),
    };
    let wrapped = |depth: usize, value: &Value| {
        json::nest(
            &keys[depth..],
            if id.is_some() {
                vec![value.clone()].into()
            } else {
                value.clone()
            },
        )
    };
    let Some(whole) = source else {
        return Ok(value.map(|value| format!("{:#}\n", wrapped(0, value))));
    };
    let source = whole.trim_start_matches(BOM);
    let root = syntax_tree(file, source)?;

    // Follow the keys as far as they exist. `trail` holds each container passed, and which child led on.
    let (mut trail, mut node) = (Vec::new(), &root);
    let steps = keys.len() + usize::from(id.is_some());
    while trail.len() < steps {
        let next = match (node, keys.get(trail.len())) {
            (ast::Value::Object(map), Some(key)) => map
                .properties
                .iter()
                .enumerate()
                .rfind(|(_, pair)| pair.name.as_str() == key)
                .map(|(at, pair)| (at, &pair.value)),
            (ast::Value::Array(list), None) => list
                .elements
                .iter()
                .enumerate()
                .rfind(|(_, item)| is_item(&value_of(source, item), id.unwrap_or_default())),
            (_, key) => bail!(
                "{file}:{}: `{}` must be {}; correct it and run again",
                text::line_at(source, node.start()),
                keys[..trail.len()].join("."),
                if key.is_some() { "an object" } else { "a list" }
            ),
        };
        let Some((index, child)) = next else { break };
        trail.push((node, index));
        node = child;
    }

    let bom = &whole[..whole.len() - source.len()];
    let splice = |(range, text): Splice| {
        format!(
            "{bom}{}{text}{}",
            &source[..range.start],
            &source[range.end..]
        )
    };
    let depth = trail.len();
    // A group that the user has joined is theirs, with its matcher. Our handler moves out.
    if let Some(cut) = id
        .filter(|id| depth == steps && is_call(id))
        .and_then(|call| leave_group(source, node, call))
    {
        return set(file, Some(&splice(cut)), place, value, found);
    }
    let edit = match value {
        Some(value) if depth == steps => (
            span(node),
            print(source, value, indent_at(source, node.start()))?,
        ),
        Some(value) => {
            if children(node).is_empty() {
                found.insert(pointer(&keys[..depth]), source[span(node)].into());
            }
            match keys.get(depth) {
                Some(key) => append(source, node, Some(key), &wrapped(depth + 1, value))?,
                None => append(source, node, None, value)?,
            }
        }
        None if depth < steps => return Ok(Some(whole.into())),
        None => {
            // A container that loses its last child goes too, unless the user had it there empty.
            let outermost =
                trail
                    .iter()
                    .enumerate()
                    .rev()
                    .find_map(|(depth, (container, index))| {
                        let children = children(container);
                        if children.len() > 1 {
                            return Some(remove(source, &children, *index));
                        }
                        let (was, child) = (found.remove(&pointer(&keys[..depth])), &children[0]);
                        let shell = [
                            &source[container.start()..child.start],
                            &source[child.end..container.end()],
                        ]
                        .concat();
                        if !comments(&shell).into_iter().all(|comment| {
                            was.as_ref()
                                .is_some_and(|was| was.contains(shell[comment].trim_end()))
                        }) {
                            return Some((span(*container), shell));
                        }
                        Some((span(*container), was?))
                    });
            let Some(outermost) = outermost else {
                return Ok(None);
            };
            outermost
        }
    };
    Ok(Some(splice(edit)))
}

/// Cuts the handler that makes `call` from a group that has others.
fn leave_group(source: &str, group: &ast::Value, call: &str) -> Option<Splice> {
    let handlers = &group
        .as_object()?
        .properties
        .iter()
        .rfind(|pair| pair.name.as_str() == "hooks")?
        .value;
    let is_ours = |handler| makes_call(&value_of(source, handler), call);
    let elements = &handlers
        .as_array()
        .filter(|list| !list.elements.iter().all(is_ours))?
        .elements;
    Some(remove(
        source,
        &children(handlers),
        elements.iter().position(is_ours)?,
    ))
}

fn value_of(source: &str, node: &ast::Value) -> Value {
    jsonc_parser::parse_to_serde_value(&source[span(node)], &ParseOptions::default())
        .unwrap_or_default()
}

fn span(node: &impl Ranged) -> Range<usize> {
    node.start()..node.end()
}

fn children(container: &ast::Value) -> Vec<Range<usize>> {
    match container {
        ast::Value::Object(map) => map.properties.iter().map(span).collect(),
        ast::Value::Array(list) => list.elements.iter().map(span).collect(),
        _ => Vec::new(),
    }
}

fn append(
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
        return Ok((
            interior,
            format!(
                "{comments}{newline}{inner}{label}{}{newline}{outer}",
                print(source, value, &inner)?
            ),
        ));
    };
    // Comments after the last child stay with it.
    let comments = source[last.end..container.end() - 1].trim_end();
    let comments = if comments.contains('/') { comments } else { "" };
    let addition = if source[container.start()..last.start].contains('\n') || !comments.is_empty() {
        let indent = indent_at(source, last.start);
        format!(
            ",{comments}{newline}{indent}{label}{}",
            print(source, value, indent)?
        )
    } else {
        format!(", {label}{value}")
    };
    Ok((last.end..last.end + comments.len(), addition))
}

/// Cuts one of several children and one comma, and keeps any comment between the children.
fn remove(source: &str, children: &[Range<usize>], index: usize) -> Splice {
    let child = &children[index];
    let before = index
        .checked_sub(1)
        .map(|previous| children[previous].end..child.start);
    let after = children.get(index + 1).map(|next| child.end..next.start);
    let gaps = || before.iter().chain(&after);
    let gap = gaps()
        .find(|&gap| !source[gap.clone()].contains('/'))
        .or(gaps().last())
        .unwrap_or(child);
    let (cut, mut kept) = (
        gap.start.min(child.start)..gap.end.max(child.end),
        source[gap.clone()].to_owned(),
    );
    let comments = comments(&kept);
    let Some(last) = comments.last() else {
        return (cut, String::new());
    };
    // A line comment needs a line break after it.
    if kept[last.clone()].starts_with("/*")
        || source[cut.end..]
            .trim_start_matches([' ', '\t'])
            .starts_with(['\r', '\n'])
    {
        kept.truncate(kept.trim_end().len());
    }
    let comma = kept
        .match_indices(',')
        .map(|(at, _)| at)
        .find(|at| !comments.iter().any(|comment| comment.contains(at)));
    if let Some(at) = comma {
        kept.remove(at);
    }
    (cut, kept)
}

fn indent_at(source: &str, offset: usize) -> &str {
    let line = &source[source[..offset].rfind('\n').map_or(0, |at| at + 1)..];
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}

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
