//! Edits the top level of a YAML file as text, so that comments and layout stay.

use anyhow::{Result, bail};
use serde_json::Value;

use crate::base::text::{self, BOM};
use crate::base::{json, yaml};

pub fn append(file: &str, source: &str, key: &str, item: &Value) -> Result<String> {
    let read = |source: &str| -> Result<json::Map> {
        Ok(yaml::parse::<Option<_>>(source.trim_start_matches(BOM), file)?.unwrap_or_default())
    };
    let mut expected = read(source)?;
    let items = expected
        .get(key)
        .and_then(Value::as_array)
        .into_iter()
        .flatten()
        .chain([item])
        .cloned()
        .collect();
    expected.insert(key.into(), items);
    let (newline, opening, empty) = (
        text::line_ending(source),
        format!("{key}:"),
        format!("{key}: []"),
    );

    let opened = |line: &str| {
        line.replacen(
            &empty,
            &opening,
            line.trim_start_matches(BOM).starts_with(&empty).into(),
        )
    };
    let mut edited: String = source.split_inclusive('\n').map(opened).collect();
    if !edited.trim_start_matches(BOM).is_empty() && !edited.ends_with('\n') {
        edited += newline;
    }
    if !edited
        .trim_start_matches(BOM)
        .lines()
        .any(|line| line.starts_with(&opening))
    {
        edited.extend([&opening, newline]);
    }
    let first_item = source
        .lines()
        .find(|line| line.trim_start().starts_with("- ") || line.trim() == "-");
    let indent = first_item.map_or("  ", |line| &line[..line.len() - line.trim_start().len()]);
    edited.extend(
        yaml::to_string(&vec![item.clone()].into())?
            .lines()
            .flat_map(|line| [indent, line, newline]),
    );

    if read(&edited).ok() != Some(expected) {
        bail!(
            "{file}:{}: cannot append to `{key}` as it is laid out; write it last in the file, one `- ` item a line",
            text::line_of(source, key)
        );
    }
    Ok(edited)
}

/// Sets top-level keys. Where the layout defeats that, as in one `{ … }`, the file is printed anew.
pub fn set(file: &str, source: &str, changes: &json::Map) -> Result<String> {
    let mut expected: json::Map = yaml::parse(source, file)?;
    expected.extend(changes.clone());
    let mut lines: Vec<String> = source.lines().map(|line| format!("{line}\n")).collect();
    for (key, value) in changes {
        let start = lines
            .iter()
            .position(|line| line.starts_with(&format!("{key}:")))
            .unwrap_or(lines.len());
        let below = lines
            .iter()
            .enumerate()
            .skip(start + 1)
            .take_while(|(_, line)| line.starts_with([' ', '\n']));
        let last = below
            .filter(|(_, line)| !line.trim().is_empty())
            .last()
            .map_or(start, |(at, _)| at);
        let end = lines.len().min(last + 1);
        lines.splice(
            start..end,
            [yaml::to_string(&json::nest(&[key], value.clone()))?],
        );
    }
    let edited = lines.concat();
    let reads_back = yaml::parse::<json::Map>(&edited, file).is_ok_and(|fields| fields == expected);
    if reads_back {
        Ok(edited)
    } else {
        yaml::to_string(&expected.into())
    }
}
