//! Tables in a TOML file, edited as splices. Printing the document anew would reorder dotted keys
//! and change line ends.

use std::ops::Range;

use anyhow::{Context, Result, bail};
use serde_json::Value;
use toml_edit::{Document, InlineTable, Item, Key, Table};

use crate::base::diagnostic::{Code, Diagnostic, Location};
use crate::base::json;
use crate::base::text;

fn parse<'a>(file: &str, source: &'a str) -> Result<Document<&'a str>> {
    Document::parse(source).map_err(|error| {
        let line = text::line_at(source, error.span().map_or(0, |span| span.start));
        let cause = error.message().trim().replace('\n', ", ");
        Diagnostic::new(Code::Syntax, cause)
            .at(Location::line(file, line))
            .help("correct the TOML and run again")
            .into()
    })
}

pub fn read(file: &str, source: &str) -> Result<Value> {
    let source = source.replace("\r\n", "\n");
    toml_edit::de::from_document(parse(file, &source)?.into_mut())
        .with_context(|| format!("cannot read {file}"))
}

/// A whole file with these fields.
pub fn to_string(fields: &Value) -> Result<String> {
    Ok(toml_edit::ser::to_string_pretty(fields)?)
}

/// Sets the table `[group.name]`, or with `None` removes it. `None` comes back where nothing is
/// left of the file.
pub fn set(
    file: &str,
    source: &str,
    keys: &[String],
    value: Option<&Value>,
) -> Result<Option<String>> {
    let [group, name] = keys else {
        let message = format!("`{}` is not the name of a table", keys.join("."));
        bail!(Diagnostic::new(Code::Invalid, message).at(Location::file(file)));
    };
    let document = parse(file, source)?;
    let newline = text::line_ending(source);
    let table = value
        .map(toml_edit::ser::to_document)
        .transpose()?
        .map(toml_edit::DocumentMut::into_table);
    let location = || {
        let key = document.key(group).and_then(Key::span);
        Location::line(file, text::line_at(source, key.map_or(0, |key| key.start)))
    };

    let edited = match document.get(group) {
        Some(Item::Value(toml_edit::Value::InlineTable(parent))) => {
            let pair = table.map(|table| {
                format!("{} = {}", Key::new(name), table.into_inline_table()).replace('\n', newline)
            });
            set_inline(source, parent, name, pair)
        }
        Some(parent) if !parent.is_table() => {
            bail!(
                Diagnostic::new(Code::Invalid, format!("`{group}` must be a table"))
                    .at(location())
                    .help("correct it")
            );
        }
        parent => {
            let section = table.map(|table| {
                format!("[{}.{}]\n{table}", Key::new(group), Key::new(name)).replace('\n', newline)
            });
            let old = parent.and_then(|parent| parent.get(name));
            Some(set_section(source, old, section))
        }
    };

    // TOML has many ways to spell a table, so trust only what reads back.
    let reads_back = |edited: &String| {
        read(file, edited).is_ok_and(|fields| json::at(&fields, keys).is_some() == value.is_some())
    };
    let Some(edited) = edited.filter(reads_back) else {
        bail!(
            Diagnostic::new(
                Code::Invalid,
                format!("cannot edit `{group}` as it is laid out")
            )
            .at(location())
            .help(format!("write each entry as a `[{group}.NAME]` table"))
        );
    };
    if edited.trim().is_empty() {
        return Ok(None);
    }
    Ok(Some(edited))
}

/// Cuts out the statements of `old` one by one, because comments among them are the user's. The
/// new section takes the place of the first header, or else goes at the end.
fn set_section(source: &str, old: Option<&Item>, mut section: Option<String>) -> String {
    let newline = text::line_ending(source);
    let lacks_final_break = !source.is_empty() && !source.ends_with('\n');
    let mut edited = source.to_owned();
    if lacks_final_break {
        edited += newline;
    }

    let mut spans = old.map(statements).unwrap_or_default();
    spans.sort_by_key(|span| span.start);
    for (index, span) in spans.into_iter().enumerate().rev() {
        let mut line = with_its_line(&edited, span);
        let is_header = edited[line.start..].trim_start().starts_with('[');
        if is_header
            && index == 0
            && let Some(section) = section.take()
        {
            edited.replace_range(line, &section);
            continue;
        }
        // A blank line above a header goes with it.
        let above = without_line_break(&edited[..line.start]);
        if is_header && (above.is_empty() || above.ends_with('\n')) {
            line.start = above.len();
        }
        edited.replace_range(line, "");
    }

    if let Some(section) = section {
        if !edited.is_empty() {
            edited += newline;
        }
        edited += &section;
    }
    if lacks_final_break {
        edited.truncate(without_line_break(&edited).len());
    }
    edited
}

/// Widens a span to the start of its line, and to the end unless a comment follows.
fn with_its_line(source: &str, span: Range<usize>) -> Range<usize> {
    let start = source[..span.start].rfind('\n').map_or(0, |at| at + 1);
    let rest = source[span.end..].trim_start_matches([' ', '\t', '\r']);
    start..source.len() - rest.strip_prefix('\n').unwrap_or(rest).len()
}

fn without_line_break(text: &str) -> &str {
    text.strip_suffix("\r\n")
        .or(text.strip_suffix('\n'))
        .unwrap_or(text)
}

/// The headers and values that make up an item. They need not be next to each other.
fn statements(item: &Item) -> Vec<Range<usize>> {
    match item {
        Item::Table(table) => statements_of_table(table),
        Item::ArrayOfTables(tables) => tables.iter().flat_map(statements_of_table).collect(),
        _ => item.span().map(|span| vec![span]).unwrap_or_default(),
    }
}

fn statements_of_table(table: &Table) -> Vec<Range<usize>> {
    let mut spans = Vec::new();
    if !table.is_implicit()
        && !table.is_dotted()
        && let Some(header) = table.span()
    {
        spans.push(header);
    }
    spans.extend(table.iter().flat_map(|(_, inner)| statements(inner)));
    spans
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
    Some(match (old, pair) {
        (None, None) => source.into(),
        (Some(old), Some(pair)) => [&source[..old.start], &pair, &source[old.end..]].concat(),
        (None, Some(pair)) => {
            let (before, after) = source.split_at(parent.span()?.start + 1);
            let comma = if parent.is_empty() { "" } else { "," };
            format!("{before} {pair}{comma}{after}")
        }
        (Some(old), None) => {
            let before = &source[..old.start];
            let before = before.strip_suffix(' ').unwrap_or(before);
            let after = &source[old.end..];
            // One comma goes too: the one after the pair, or else the one before.
            match after.trim_start().strip_prefix(',') {
                Some(after) => [before, after].concat(),
                None => [before.strip_suffix(',').unwrap_or(before), after].concat(),
            }
        }
    })
}
