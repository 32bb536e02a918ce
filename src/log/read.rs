//! Streams the log, in constant memory.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fs::File;
use std::io::{BufRead, BufReader, Read};

use anyhow::{Context, Result};
use jiff::Timestamp;
use serde::Deserialize;

use crate::project::Project;

const LINE_LIMIT: u64 = 4 << 20;

/// Borrows from the line wherever the text has no escapes.
#[derive(Default, Deserialize, PartialEq, Eq, PartialOrd, Ord)]
pub struct Text<'a>(#[serde(borrow)] pub Cow<'a, str>);

/// The fields that reports count, of all types of event.
#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Line<'a> {
    v: u32,
    pub ts: Text<'a>,
    pub sid: Text<'a>,
    #[serde(rename = "type")]
    pub kind: Text<'a>,
    pub name: Text<'a>,
    pub ok: Option<bool>,
    pub client: Text<'a>,
    pub decision: Text<'a>,
    pub error_class: Text<'a>,
    pub command: Text<'a>,
    pub agent: Text<'a>,
    pub duration_ms: u64,
    /// A hook call's microseconds, and those of each handler that it ran.
    pub us: u64,
    pub ran: BTreeMap<Text<'a>, u64>,
    pub items: Vec<Text<'a>>,
    #[serde(skip)]
    pub second: i64,
}

/// Visits each event at or after `since`, with its raw line. Returns how many torn or foreign lines it skipped.
pub fn each(project: &Project, since: i64, mut visit: impl FnMut(&Line, &str)) -> Result<usize> {
    let (mut skipped, mut bytes) = (0, Vec::new());
    for (_, path) in super::files(project)
        .into_iter()
        .filter(|(end, _)| *end > since)
    {
        let mut file = BufReader::with_capacity(
            1 << 16,
            File::open(&path).with_context(|| format!("cannot read {}", path.display()))?,
        );
        loop {
            bytes.clear();
            if file
                .by_ref()
                .take(LINE_LIMIT)
                .read_until(b'\n', &mut bytes)?
                == 0
            {
                break;
            }
            if !bytes.ends_with(b"\n") {
                file.skip_until(b'\n')?;
            }
            let raw = str::from_utf8(bytes.trim_ascii())
                .map(|raw| raw.trim_start_matches(crate::base::text::BOM));
            match raw.ok().and_then(|raw| Some((parse(raw)?, raw))) {
                Some((line, raw)) if line.second >= since => visit(&line, raw),
                None if raw != Ok("") => skipped += 1,
                _ => {}
            }
        }
    }
    Ok(skipped)
}

fn parse(raw: &str) -> Option<Line<'_>> {
    let line: Line = serde_json::from_str(raw)
        .ok()
        .filter(|line: &Line| raw.starts_with('{') && line.v > 0 && !line.kind.0.is_empty())?;
    Some(Line {
        second: line.ts.0.parse::<Timestamp>().ok()?.as_second(),
        ..line
    })
}
