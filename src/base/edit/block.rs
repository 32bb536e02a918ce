//! One marked block in a Markdown file or an ignore file.

use std::ops::{Range, RangeInclusive};

use anyhow::{Result, bail};
use serde_json::Value;

use super::Overwritten;
use crate::base::diagnostic::{Code, Diagnostic, Location};
use crate::base::path::RelPath;
use crate::base::text;

/// The key in `Overwritten` which says that the file had no final line break.
const END: &str = "end";

fn markers(file: &RelPath) -> [&'static str; 2] {
    if file.extension() == "md" {
        ["<!-- orchex:begin -->", "<!-- orchex:end -->"]
    } else {
        ["# orchex:begin", "# orchex:end"]
    }
}

struct Block {
    /// With the marker lines.
    whole: Range<usize>,
    /// Between them.
    inner: Range<usize>,
}

fn locate(file: &RelPath, source: &str) -> Result<Option<Block>> {
    let [begin, end] = markers(file);
    let mut offset = 0;
    let mut marks = Vec::new();
    for line in source.split_inclusive('\n') {
        if [begin, end].contains(&line.trim_end()) {
            marks.push(offset..offset + line.len());
        }
        offset += line.len();
    }

    let is_begin = |mark: &Range<usize>| source[mark.clone()].starts_with(begin);
    match &marks[..] {
        [] => Ok(None),
        [first, last] if is_begin(first) && !is_begin(last) => Ok(Some(Block {
            whole: first.start..last.end,
            inner: first.end..last.start,
        })),
        [.., last] => {
            let message = format!("expected one `{begin}` line followed by one `{end}` line");
            bail!(
                Diagnostic::new(Code::Syntax, message)
                    .at(Location::line(file, text::line_at(source, last.start)))
                    .help("restore the pair or delete the block")
            )
        }
    }
}

/// The text in the block, or null where there is no block.
pub fn read(file: &RelPath, source: &str) -> Result<Value> {
    let block = locate(file, source)?;
    Ok(block
        .map(|block| source[block.inner].replace("\r\n", "\n"))
        .into())
}

/// The numbers of the block's lines, with the markers.
pub fn lines(file: &RelPath, source: &str) -> Result<Option<RangeInclusive<usize>>> {
    let block = locate(file, source)?;
    Ok(block.map(|block| {
        text::line_at(source, block.whole.start)..=text::line_at(source, block.inner.end)
    }))
}

/// The user's own text.
pub fn outside(file: &RelPath, source: &str) -> Result<String> {
    Ok(set(file, source, None, &mut Overwritten::new())?.unwrap_or_default())
}

/// Indents any marker line in `content`, so that it stays text.
pub fn content(file: &RelPath, content: &str) -> Value {
    let markers = markers(file);
    let mut escaped = String::new();
    for line in content.lines() {
        if markers.contains(&line.trim_end()) {
            escaped.push(' ');
        }
        escaped.push_str(line.trim_end_matches('\r'));
        escaped.push('\n');
    }
    escaped.into()
}

/// Sets the block, or with `None` removes it. `None` comes back where nothing is left of the file.
pub fn set(
    file: &RelPath,
    source: &str,
    content: Option<&str>,
    overwritten: &mut Overwritten,
) -> Result<Option<String>> {
    let edited = match (locate(file, source)?, content) {
        (None, None) => source.into(),
        (None, Some(content)) => append(file, source, content, overwritten),
        (Some(block), None) => remove(source, &block, overwritten),
        (Some(block), Some(content)) => {
            let content = content.replace('\n', line_ending(source, &block));
            [
                &source[..block.inner.start],
                &content,
                &source[block.inner.end..],
            ]
            .concat()
        }
    };
    Ok(if edited.is_empty() {
        None
    } else {
        Some(edited)
    })
}

/// A block and the gap before it have the line end of its first marker, whatever the file has.
fn line_ending(source: &str, block: &Block) -> &'static str {
    text::line_ending(&source[block.whole.start..block.inner.start])
}

fn append(file: &RelPath, source: &str, content: &str, overwritten: &mut Overwritten) -> String {
    let newline = text::line_ending(source);
    let mut gap = String::new();
    if !source.is_empty() {
        if !source.ends_with('\n') {
            overwritten.insert(END.into(), "no final line break".into());
            gap += newline;
        }
        gap += newline;
    }

    let [begin, end] = markers(file);
    let content = content.replace('\n', newline);
    format!("{source}{gap}{begin}{newline}{content}{end}{newline}")
}

/// Takes the block out with the line breaks that `append` put before it.
fn remove(source: &str, block: &Block, overwritten: &mut Overwritten) -> String {
    let newline = line_ending(source, block);
    let mut before = &source[..block.whole.start];
    let after = &source[block.whole.end..];

    if let Some(rest) = before.strip_suffix(newline)
        && rest.ends_with('\n')
    {
        before = rest;
    }
    if overwritten.remove(END).is_some() && after.is_empty() {
        before = before.strip_suffix(newline).unwrap_or(before);
    }
    format!("{before}{after}")
}
