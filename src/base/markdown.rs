//! The one Markdown scanner: which lines are prose, and which are code or comments.

use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag};

use super::frontmatter;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Frontmatter,
    Prose,
    /// Fenced code, with its fences.
    Fenced,
    /// Code by its indentation alone.
    Indented,
    /// An HTML comment on lines of its own.
    Comment,
}

pub struct Line<'a> {
    /// Counted from 1.
    pub number: usize,
    /// With its line end.
    pub text: &'a str,
    pub role: Role,
}

/// Every line of `source`, in order.
pub fn lines(source: &str) -> Vec<Line<'_>> {
    let mut blocks = blocks(source).into_iter().peekable();
    let mut lines = Vec::new();
    let mut start = 0;
    for (text, number) in source.split_inclusive('\n').zip(1..) {
        let end = start + text.len();
        while blocks.next_if(|(range, _)| range.end <= start).is_some() {}
        let role = match blocks.peek() {
            Some((range, role)) if range.start < end => *role,
            _ => Role::Prose,
        };
        lines.push(Line { number, text, role });
        start = end;
    }
    lines
}

/// Whether a fence or a comment is left open, so that it would swallow whatever is appended.
pub fn is_left_open(source: &str) -> bool {
    let appended = format!("{source}\n\nmore\n");
    lines(&appended)
        .last()
        .is_some_and(|line| line.role != Role::Prose)
}

/// `source` with its frontmatter, code and comments blanked out. Offsets and lines do not move.
pub fn prose(source: &str) -> String {
    let mut bytes = source.as_bytes().to_vec();
    let mut blank = |range: Range<usize>| {
        for byte in bytes[range].iter_mut().filter(|byte| **byte != b'\n') {
            *byte = b' ';
        }
    };
    for (range, _) in blocks(source) {
        blank(range);
    }
    for (event, range) in events(source) {
        match event {
            Event::Code(_) | Event::InlineHtml(_) => blank(range),
            Event::Start(Tag::HtmlBlock) => {
                for comment in comments(&source[range.clone()]) {
                    blank(range.start + comment.start..range.start + comment.end);
                }
            }
            _ => {}
        }
    }
    // Whole characters were blanked, so the bytes are still UTF-8.
    String::from_utf8(bytes).unwrap_or_default()
}

/// The ranges that are not prose, in order.
fn blocks(source: &str) -> Vec<(Range<usize>, Role)> {
    let mut blocks = vec![(0..body_start(source), Role::Frontmatter)];
    for (event, range) in events(source) {
        let role = match event {
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(_))) => Role::Fenced,
            Event::Start(Tag::CodeBlock(CodeBlockKind::Indented)) => Role::Indented,
            Event::Start(Tag::HtmlBlock) if is_only_a_comment(&source[range.clone()]) => {
                Role::Comment
            }
            _ => continue,
        };
        blocks.push((range, role));
    }
    blocks
}

/// An HTML block runs to the end of the line, so text may follow the comment's close.
fn is_only_a_comment(html: &str) -> bool {
    let mut end = 0;
    for comment in comments(html) {
        if !html[end..comment.start].trim().is_empty() {
            return false;
        }
        end = comment.end;
    }
    html[end..].trim().is_empty()
}

/// The comments among other HTML, whose own text counts as prose.
fn comments(html: &str) -> Vec<Range<usize>> {
    let mut comments = Vec::new();
    let mut end = 0;
    while let Some(gap) = html[end..].find("<!--") {
        let start = end + gap;
        let close = html[start..].find("-->");
        end = close.map_or(html.len(), |at| start + at + "-->".len());
        comments.push(start..end);
    }
    comments
}

fn body_start(source: &str) -> usize {
    match frontmatter::split(source) {
        (Some(_), body) => source.len() - body.len(),
        (None, _) => 0,
    }
}

/// The body's events, with their ranges in `source`.
fn events(source: &str) -> impl Iterator<Item = (Event<'_>, Range<usize>)> {
    let start = body_start(source);
    Parser::new(&source[start..])
        .into_offset_iter()
        .map(move |(event, range)| (event, start + range.start..start + range.end))
}
