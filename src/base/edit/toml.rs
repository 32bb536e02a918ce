//! Tables in a TOML file, edited as splices: printing the document anew would reorder dotted keys and mend line ends.

use std::ops::Range;

use anyhow::{Context, Result, anyhow, bail};
use serde_json::Value;
use toml_edit::{Document, InlineTable, Item, Key, Table};

use crate::base::json;
use crate::base::text::{self, BOM};

fn parse<'a>(file: &str, source: &'a str) -> Result<Document<&'a str>> {
    Document::parse(source).map_err(|error| {
        let line = text::line_at(source, error.span().map_or(0, |span| span.start));
        anyhow!(
            "{file}:{line}: {}; correct the TOML and run again",
            error.message().trim().replace('\n', ", ")
        )
    })
}

pub fn read(file: &str, source: &str) -> Result<Value> {
    let source = source.trim_start_matches(BOM).replace("\r\n", "\n");
    toml_edit::de::from_document(parse(file, &source)?.into_mut())
        .with_context(|| format!("cannot read {file}"))
}

/// A whole file with these fields.
pub fn to_string(fields: &Value) -> Result<String> {
    Ok(toml_edit::ser::to_string_pretty(fields)?)
}

pub fn set(
    file: &str,
    whole: &str,
    keys: &[String],
    value: Option<&Value>,
) -> Result<Option<String>> {
    let [group, name] = keys else {
        bail!("{file}: `{}` is not the name of a table", keys.join("."))
    };
    let source = whole.trim_start_matches(BOM);
    let (document, newline) = (parse(file, source)?, text::line_ending(source));
    let table = value
        .map(toml_edit::ser::to_document)
        .transpose()?
        .map(toml_edit::DocumentMut::into_table);
    let at = || format!("{file}:{}", text::line_of(source, group));
    let edited = match document.get(group) {
        Some(Item::Value(toml_edit::Value::InlineTable(parent))) => {
            let pair =
                table.map(|table| format!("{} = {}", Key::new(name), table.into_inline_table()));
            set_inline(
                source,
                parent,
                name,
                pair.map(|pair| pair.replace('\n', newline)),
            )
        }
        Some(parent) if !parent.is_table() => {
            bail!("{}: `{group}` must be a table; correct it", at())
        }
        parent => {
            let section =
                table.map(|table| format!("[{}.{}]\n{table}", Key::new(group), Key::new(name)));
            let old = parent.and_then(|parent| parent.get(name));
            Some(set_section(
                source,
                old,
                section.map(|section| section.replace('\n', newline)),
            ))
        }
    };
    // TOML has many ways to spell a table, so trust only what reads back.
    let reads_back = |edited: &String| {
        read(file, edited).is_ok_and(|fields| json::at(&fields, keys).is_some() == value.is_some())
    };
    let edited = edited.filter(reads_back).with_context(|| {
        format!("{}: cannot edit `{group}` as it is laid out; write each entry as a `[{group}.NAME]` table", at())
    })?;
    Ok((!edited.trim().is_empty())
        .then(|| format!("{}{edited}", &whole[..whole.len() - source.len()])))
}

/// Comments are the user's, also in and above a table of ours. A file without a final line break stays so.
fn set_section(source: &str, old: Option<&Item>, mut section: Option<String>) -> String {
    let newline = text::line_ending(source);
    let is_unfinished = !source.is_empty() && !source.ends_with('\n');
    let mut edited = format!("{source}{}", if is_unfinished { newline } else { "" });
    let mut spans = old.map(statements).unwrap_or_default();
    spans.sort_by_key(|span| span.start);
    for (index, span) in spans.into_iter().enumerate().rev() {
        let mut start = edited[..span.start].rfind('\n').map_or(0, |at| at + 1);
        let rest = edited[span.end..].trim_start_matches([' ', '\t', '\r']);
        let end = edited.len() - rest.strip_prefix('\n').unwrap_or(rest).len();
        let is_header = edited[start..].trim_start().starts_with('[');
        let replacement = section.take_if(|_| index == 0 && is_header);
        if is_header && replacement.is_none() {
            let above = without_line_break(&edited[..start]);
            start = if above.is_empty() || above.ends_with('\n') {
                above.len()
            } else {
                start
            };
        }
        edited.replace_range(start..end, &replacement.unwrap_or_default());
    }
    if let Some(section) = section {
        edited.extend([if edited.is_empty() { "" } else { newline }, &section]);
    }
    if is_unfinished {
        without_line_break(&edited).into()
    } else {
        edited
    }
}

fn without_line_break(text: &str) -> &str {
    text.strip_suffix("\r\n")
        .or(text.strip_suffix('\n'))
        .unwrap_or(text)
}

/// The headers and values that make up an item. They need not be next to each other.
fn statements(item: &Item) -> Vec<Range<usize>> {
    let of_table = |table: &Table| {
        let header = table
            .span()
            .filter(|_| !table.is_implicit() && !table.is_dotted());
        header
            .into_iter()
            .chain(table.iter().flat_map(|(_, inner)| statements(inner)))
            .collect::<Vec<_>>()
    };
    match item {
        Item::Table(table) => of_table(table),
        Item::ArrayOfTables(tables) => tables.iter().flat_map(of_table).collect(),
        _ => item.span().into_iter().collect(),
    }
}

/// For `group = { … }`, which no header can extend.
fn set_inline(
    source: &str,
    parent: &InlineTable,
    name: &str,
    pair: Option<String>,
) -> Option<String> {
    let old = match parent.get_key_value(name) {
        Some((key, item)) => Some(key.span()?.start..item.span()?.end),
        None => None,
    };
    let (before, text, after) = match (old, pair) {
        (None, None) => (source, String::new(), ""),
        (Some(old), Some(pair)) => (&source[..old.start], pair, &source[old.end..]),
        (None, Some(pair)) => {
            let (before, after) = source.split_at(parent.span()?.start + 1);
            (
                before,
                format!(" {pair}{}", if parent.is_empty() { "" } else { "," }),
                after,
            )
        }
        (Some(old), None) => {
            let (before, after) = (&source[..old.start], &source[old.end..]);
            let before = before.strip_suffix(' ').unwrap_or(before);
            match after.trim_start().strip_prefix(',') {
                Some(after) => (before, String::new(), after),
                None => (
                    before.strip_suffix(',').unwrap_or(before),
                    String::new(),
                    after,
                ),
            }
        }
    };
    Some(format!("{before}{text}{after}"))
}
