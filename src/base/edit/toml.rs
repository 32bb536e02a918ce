//! Tables in a TOML file. Comments and everything else stay as they are.

use anyhow::{Context, Result, anyhow, bail};
use serde_json::Value;
use toml_edit::{DocumentMut, Item, Table};

use super::Found;
use crate::base::text::{self, BOM};

fn parse(file: &str, source: &str) -> Result<DocumentMut> {
    let source = source.trim_start_matches(BOM).replace("\r\n", "\n");
    source.parse().map_err(|error: toml_edit::TomlError| {
        let line = text::line_at(&source, error.span().map_or(0, |span| span.start));
        anyhow!("{file}:{line}: {}; correct the TOML and run again", error.message().trim().replace('\n', ", "))
    })
}

pub fn read(file: &str, source: &str) -> Result<Value> {
    toml_edit::de::from_document(parse(file, source)?).with_context(|| format!("cannot read {file}"))
}

/// A whole file with these fields.
pub fn to_string(fields: &Value) -> Result<String> {
    Ok(toml_edit::ser::to_string_pretty(fields)?)
}

pub fn set(
    file: &str,
    source: &str,
    keys: &[String],
    value: Option<&Value>,
    found: &mut Found,
) -> Result<Option<String>> {
    let [group, name] = keys else { bail!("{file}: `{}` is not the name of a table", keys.join(".")) };
    let mut document = parse(file, source)?;
    if !source.is_empty() && !source.ends_with('\n') {
        found.insert("end".into(), "no final line break".into());
    }
    let mut implicit = Table::new();
    implicit.set_implicit(true);
    let parent = document.entry(group).or_insert(Item::Table(implicit)).as_table_like_mut();
    let parent = parent
        .with_context(|| format!("{file}:{}: `{group}` must be a table; correct it", text::line_of(source, group)))?;

    // The comments above a table are the user's, also where the table is ours.
    let old = parent.remove(name).and_then(|item| item.into_table().ok());
    let above = old.as_ref().and_then(|table| table.decor().prefix()?.as_str()).map(str::to_owned);
    let mut comments = String::new();
    if let Some(value) = value {
        let mut table = toml_edit::ser::to_document(value)?.into_table();
        table.set_position(old.and_then(|old| old.position()).or(Some(isize::MAX)));
        // Comments at the end of the file stay above a new table, with what they follow.
        let closing =
            if above.is_none() { document.trailing().as_str().unwrap_or_default().to_owned() } else { String::new() };
        if !closing.is_empty() {
            document.set_trailing("");
        }
        let gap =
            "\n".repeat(usize::from(!source.is_empty()) + usize::from(!closing.is_empty() && !closing.ends_with('\n')));
        table.decor_mut().set_prefix(above.unwrap_or(closing + &gap));
        document[group]
            .as_table_like_mut()
            .into_iter()
            .for_each(|parent| _ = parent.insert(name, Item::Table(table.clone())));
    } else if let Some(above) = above {
        comments =
            above.strip_suffix('\n').filter(|rest| rest.is_empty() || rest.ends_with('\n')).unwrap_or(&above).into();
    }
    document.set_trailing(comments + document.trailing().as_str().unwrap_or_default());

    let mut edited = document.to_string();
    if value.is_none()
        && found.contains_key("end")
        && read(file, &edited)?.get(group).is_none_or(|rest| rest.as_object().is_some_and(serde_json::Map::is_empty))
    {
        edited.truncate(edited.strip_suffix('\n').unwrap_or(&edited).len());
    }
    let bom = if source.starts_with(BOM) { BOM } else { "" };
    Ok((!edited.trim().is_empty()).then(|| format!("{bom}{}", edited.replace('\n', text::line_ending(source)))))
}
