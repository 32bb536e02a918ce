//! Streams the log, in constant memory.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::ops::Deref;

use anyhow::{Context, Result};
use jiff::Timestamp;
use serde::Deserialize;

use super::record::RecordKind;
use crate::base::decode::Text;
use crate::project::Project;

const LINE_LIMIT: u64 = 4 << 20;

/// A string that borrows from the line wherever it has no escapes. It is empty where it is absent.
#[derive(Default, Deserialize, PartialEq, Eq, PartialOrd, Ord)]
pub struct Field<'a>(#[serde(borrow)] Cow<'a, str>);

impl Deref for Field<'_> {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

/// The fields that reports count, of all kinds of record.
///
/// It is flat because serde would buffer every line to read an enum that is tagged inside.
#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Line<'a> {
    #[serde(rename = "v")]
    version: u32,
    #[serde(rename = "ts")]
    time: Field<'a>,
    #[serde(skip)]
    pub second: i64,
    #[serde(rename = "sid")]
    pub session: Field<'a>,
    #[serde(rename = "type")]
    pub kind_name: Field<'a>,
    /// `None` for a kind that this version does not write.
    #[serde(skip)]
    pub kind: Option<RecordKind>,
    pub name: Field<'a>,
    pub ok: Option<bool>,
    pub client: Field<'a>,
    pub decision: Field<'a>,
    pub error_class: Field<'a>,
    pub command: Field<'a>,
    pub agent: Field<'a>,
    /// What the router chose for a prompt.
    pub expected_agent: Option<Field<'a>>,
    pub skill: Option<Field<'a>>,
    /// Who called a skill.
    pub by: Field<'a>,
    pub duration_ms: u64,
    /// A hook call's microseconds, and those of each handler that it ran.
    pub us: u64,
    pub ran: BTreeMap<Field<'a>, u64>,
    pub items: Vec<Field<'a>>,
}

/// Visits each event at or after `since`, with its raw line.
/// Returns how many torn or foreign lines it skipped.
pub fn each(project: &Project, since: i64, mut visit: impl FnMut(&Line, &str)) -> Result<usize> {
    let mut skipped = 0;
    let mut bytes = Vec::new();
    for day in super::files(project) {
        if day.end <= since {
            continue;
        }
        let file =
            File::open(&day.path).with_context(|| format!("cannot read {}", day.path.display()))?;
        let mut file = BufReader::with_capacity(1 << 16, file);

        while next_line(&mut file, &mut bytes)? {
            let Some(raw) = decode(bytes.trim_ascii()) else {
                skipped += 1;
                continue;
            };
            match parse(&raw) {
                Some(line) if line.second >= since => visit(&line, &raw),
                None if !raw.is_empty() => skipped += 1,
                _ => {}
            }
        }
    }
    Ok(skipped)
}

/// Reads a line into `bytes`, and drops what is over the limit. Returns false at the file's end.
fn next_line(file: &mut impl BufRead, bytes: &mut Vec<u8>) -> io::Result<bool> {
    bytes.clear();
    if file.by_ref().take(LINE_LIMIT).read_until(b'\n', bytes)? == 0 {
        return Ok(false);
    }
    if !bytes.ends_with(b"\n") {
        file.skip_until(b'\n')?;
    }
    Ok(true)
}

/// A line that starts as ours do is not copied. Any other may have been saved by an editor.
fn decode(bytes: &[u8]) -> Option<Cow<'_, str>> {
    if bytes.starts_with(b"{") {
        return str::from_utf8(bytes).ok().map(Cow::Borrowed);
    }
    let text = Text::decode(bytes, super::FOLDER).ok()?;
    Some(text.require_utf8(super::FOLDER).ok()?.content.into())
}

fn parse(raw: &str) -> Option<Line<'_>> {
    // Serde would also fill the struct from an array.
    if !raw.starts_with('{') {
        return None;
    }
    let mut line: Line = serde_json::from_str(raw).ok()?;
    if line.version == 0 || line.kind_name.is_empty() {
        return None;
    }
    line.second = line.time.parse::<Timestamp>().ok()?.as_second();
    line.kind = line.kind_name.parse().ok();
    Some(line)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_needs_a_version_a_time_and_a_type() {
        let cases = [
            (1, "2026-01-01T00:00:00Z", "cli_call", true),
            (2, "2026-01-01T00:00:00Z", "newer", true),
            (0, "2026-01-01T00:00:00Z", "hook", false),
            (1, "yesterday", "hook", false),
            (1, "2026-01-01T00:00:00Z", "", false),
        ];
        for (version, time, kind, is_read) in cases {
            let raw = format!(r#"{{"v":{version},"ts":"{time}","type":"{kind}"}}"#);
            assert_eq!(parse(&raw).is_some(), is_read, "{raw}");
        }
    }
}
