//! JSON edits as splices. A formatter would reflow the user's one-line lists for good.

mod find;
mod splice;

use std::ops::Range;

use anyhow::{Result, bail};
use jsonc_parser::tokens::Token;
use jsonc_parser::{CollectOptions, ParseOptions, Scanner, ScannerOptions, ast};
use serde_json::Value;

use super::{Overwritten, pointer};
use crate::base::diagnostic::{Code, Diagnostic, Location};
use crate::base::json;
pub use find::Address;
use find::{Trail, children, span, value_of};
use splice::Splice;

/// The object that the file holds, or null for a blank file.
pub fn read(file: &str, source: &str) -> Result<Value> {
    if source.trim().is_empty() {
        return Ok(Value::Null);
    }
    json::parse::<json::Map>(source, file).map(Value::Object)
}

/// The object in a file that may hold comments, or null for a blank file.
pub fn read_with_comments(file: &str, source: &str) -> Result<Value> {
    if source.trim().is_empty() {
        return Ok(Value::Null);
    }

    // A comment's line breaks stay, so that an error names the right line.
    let mut bare = source.to_owned();
    for comment in comments(source).into_iter().rev() {
        let line_breaks = "\n".repeat(source[comment.clone()].matches('\n').count());
        bare.replace_range(comment, &format!(" {line_breaks}"));
    }
    json::parse::<json::Map>(&bare, file).map(Value::Object)
}

/// The object in a file that may also hold a comma after a last child.
pub fn read_with_trailing_commas(file: &str, source: &str) -> Result<Value> {
    let mut scanner = Scanner::new(source, &ScannerOptions::default());
    let mut strict = source.to_owned();
    let mut comma = None;
    while let Ok(Some(token)) = scanner.scan() {
        match token {
            Token::CommentLine(_) | Token::CommentBlock(_) => {}
            Token::Comma => comma = Some(scanner.token_start()..scanner.token_end()),
            Token::CloseBrace | Token::CloseBracket => {
                if let Some(comma) = comma.take() {
                    strict.replace_range(comma, " ");
                }
            }
            _ => comma = None,
        }
    }
    read_with_comments(file, &strict)
}

fn comments(source: &str) -> Vec<Range<usize>> {
    let mut scanner = Scanner::new(source, &ScannerOptions::default());
    let mut comments = Vec::new();
    while let Ok(Some(token)) = scanner.scan() {
        if matches!(token, Token::CommentLine(_) | Token::CommentBlock(_)) {
            comments.push(scanner.token_start()..scanner.token_end());
        }
    }
    comments
}

pub fn syntax_tree<'a>(file: &str, source: &'a str) -> Result<ast::Value<'a>> {
    let parsed =
        jsonc_parser::parse_to_ast(source, &CollectOptions::default(), &ParseOptions::default())
            .map_err(|error| {
                Diagnostic::new(Code::Syntax, error.kind())
                    .at(Location::line(file, error.line_display()))
            })?;
    let Some(root) = parsed.value else {
        bail!(
            Diagnostic::new(Code::Syntax, "holds no JSON value")
                .at(Location::line(file, 1))
                .help("write `{}` into it")
        );
    };
    Ok(root)
}

/// Sets one key, or with `None` removes it. Every other byte stays.
pub fn set_key(file: &str, source: &str, keys: &[&str], value: Option<&Value>) -> Result<String> {
    let keys: Vec<String> = keys.iter().map(|&key| key.into()).collect();
    let address = Address {
        keys: &keys,
        item: None,
    };
    let edited = set_at(file, Some(source), address, value, &mut Overwritten::new())?;
    Ok(edited.unwrap_or_else(|| "{}\n".into()))
}

/// Sets or removes one value. `None` for the text, in or out, is a file that does not exist.
pub fn set_at(
    file: &str,
    source: Option<&str>,
    address: Address,
    value: Option<&Value>,
    overwritten: &mut Overwritten,
) -> Result<Option<String>> {
    let Some(source) = source else {
        return Ok(value.map(|value| format!("{:#}\n", address.wrap(0, value))));
    };
    let root = syntax_tree(file, source)?;
    let trail = address.find(file, source, &root)?;

    let splice = match value {
        Some(value) if trail.has_arrived => Some(splice::replace(source, trail.end, value)?),
        Some(value) => Some(insert(source, address, &trail, value, overwritten)?),
        None if trail.has_arrived => remove(source, address, &trail, overwritten),
        None => return Ok(Some(source.into())),
    };
    Ok(splice.map(|splice| splice.apply(source)))
}

/// Adds the value, inside whichever of the containers on its way are still missing.
fn insert(
    source: &str,
    address: Address,
    trail: &Trail,
    value: &Value,
    overwritten: &mut Overwritten,
) -> Result<Splice> {
    let depth = trail.steps.len();
    if children(trail.end).is_empty() {
        overwritten.insert(
            pointer(&address.keys[..depth]),
            source[span(trail.end)].into(),
        );
    }
    match address.keys.get(depth) {
        Some(key) => splice::append(
            source,
            trail.end,
            Some(key),
            &address.wrap(depth + 1, value),
        ),
        None => splice::append(source, trail.end, None, value),
    }
}

/// Removes the value. A container that loses its last child goes too, unless the user had it there
/// empty, or has written a comment into it. `None` means that nothing is left of the file.
fn remove(
    source: &str,
    address: Address,
    trail: &Trail,
    overwritten: &mut Overwritten,
) -> Option<Splice> {
    for (depth, step) in trail.steps.iter().enumerate().rev() {
        let children = children(step.container);
        let [only] = &children[..] else {
            return Some(splice::cut_child(source, &children, step.index));
        };

        let range = span(step.container);
        let emptied = [
            &source[range.start..only.start],
            &source[only.end..range.end],
        ]
        .concat();
        let original = overwritten.remove(&pointer(&address.keys[..depth]));
        if has_new_comment(&emptied, original.as_deref().unwrap_or_default()) {
            return Some(Splice::new(range, emptied));
        }
        if let Some(original) = original {
            return Some(Splice::new(range, original));
        }
    }
    None
}

fn has_new_comment(now: &str, original: &str) -> bool {
    comments(now)
        .into_iter()
        .any(|comment| !original.contains(now[comment].trim_end()))
}

/// Removes the first unwanted item from the list under `key` in the object at `address`. `None`
/// means that there is no such list with both wanted and unwanted items.
pub fn remove_from_mixed_list(
    file: &str,
    source: &str,
    address: Address,
    key: &str,
    is_unwanted: impl Fn(&Value) -> bool,
) -> Result<Option<String>> {
    let root = syntax_tree(file, source)?;
    let trail = address.find(file, source, &root)?;
    if !trail.has_arrived {
        return Ok(None);
    }
    let field = trail
        .end
        .as_object()
        .and_then(|object| find::field(object, key));
    let Some((_, ast::Value::Array(list))) = field else {
        return Ok(None);
    };

    let items: Vec<Range<usize>> = list.elements.iter().map(span).collect();
    let is_unwanted = |item: &ast::Value| is_unwanted(&value_of(source, item));
    if list.elements.iter().all(is_unwanted) {
        return Ok(None);
    }
    let first = list.elements.iter().position(is_unwanted);
    let splice = first.map(|index| splice::cut_child(source, &items, index));
    Ok(splice.map(|splice| splice.apply(source)))
}
