//! One marked block in a Markdown or `.gitignore` file.

use std::ops::Range;

use anyhow::{Result, bail};
use serde_json::Value;

use super::Found;
use crate::base::path::RelPath;
use crate::base::text::{self, BOM};

fn markers(file: &RelPath) -> [&'static str; 2] {
    if file.extension() == "md" {
        ["<!-- orchex:begin -->", "<!-- orchex:end -->"]
    } else {
        ["# orchex:begin", "# orchex:end"]
    }
}

/// The block with its marker lines, and without them.
fn locate(file: &RelPath, source: &str) -> Result<Option<(Range<usize>, Range<usize>)>> {
    let [begin, end] = markers(file);
    let mut offset = source.len() - source.trim_start_matches(BOM).len();
    let mut marks = Vec::new();
    for line in source[offset..].split_inclusive('\n') {
        if [begin, end].contains(&line.trim_end()) {
            marks.push((line.trim_end() == begin, offset..offset + line.len()));
        }
        offset += line.len();
    }
    match &marks[..] {
        [] => Ok(None),
        [(true, first), (false, last)] => Ok(Some((first.start..last.end, first.end..last.start))),
        [.., (_, odd)] => bail!(
            "{file}:{}: expected one `{begin}` line followed by one `{end}` line; restore the pair or delete the block",
            text::line_at(source, odd.start)
        ),
    }
}

pub fn read(file: &RelPath, source: &str) -> Result<Value> {
    Ok(locate(file, source)?
        .map(|(_, inner)| source[inner].replace("\r\n", "\n"))
        .into())
}

/// The user's own text.
pub fn outside(file: &RelPath, source: &str) -> Result<String> {
    Ok(set(file, source, None, &mut Found::new())?.unwrap_or_default())
}

/// Indents any marker line in `content`, so that it stays text.
pub fn content(file: &RelPath, content: &str) -> Value {
    let indent = |line: &str| {
        if markers(file).contains(&line.trim_end()) {
            " "
        } else {
            ""
        }
    };
    content
        .lines()
        .flat_map(|line| [indent(line), line.trim_end_matches('\r'), "\n"])
        .collect::<String>()
        .into()
}

pub fn set(
    file: &RelPath,
    source: &str,
    content: Option<&str>,
    found: &mut Found,
) -> Result<Option<String>> {
    const UNFINISHED: &str = "no final line break";
    let located = locate(file, source)?;
    // The gap before a block has the line end of its first marker, whatever the rest of the file has.
    let newline = text::line_ending(
        located
            .as_ref()
            .map_or(source, |(whole, inner)| &source[whole.start..inner.start]),
    );
    let [begin, end] = markers(file);
    let edited = match (
        located,
        content.map(|content| content.replace('\n', newline)),
    ) {
        (None, None) => source.into(),
        (Some((_, inner)), Some(content)) => format!(
            "{}{content}{}",
            &source[..inner.start],
            &source[inner.end..]
        ),
        (None, Some(content)) => {
            let unfinished = !source.is_empty() && !source.ends_with('\n');
            if unfinished {
                found.insert("end".into(), UNFINISHED.into());
            }
            let gap = newline.repeat(usize::from(!source.is_empty()) + usize::from(unfinished));
            format!("{source}{gap}{begin}{newline}{content}{end}{newline}")
        }
        (Some((whole, _)), None) => {
            let (mut before, after) = (&source[..whole.start], &source[whole.end..]);
            before = before
                .strip_suffix(newline)
                .filter(|rest| rest.ends_with('\n'))
                .unwrap_or(before);
            if found.remove("end").is_some() && after.is_empty() {
                before = before.strip_suffix(newline).unwrap_or(before);
            }
            format!("{before}{after}")
        }
    };
    Ok(Some(edited).filter(|text| !text.is_empty()))
}
