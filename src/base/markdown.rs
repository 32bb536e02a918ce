//! The one Markdown scanner: which lines are prose, and which are code or comments.

use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag, TagEnd};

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

/// `source` with all but its plain text blanked out: frontmatter, code, HTML and marks such as
/// those of emphasis. Offsets and lines do not move.
pub fn prose(source: &str) -> String {
    let blank = |byte: &u8| if *byte == b'\n' { b'\n' } else { b' ' };
    let mut bytes: Vec<u8> = source.as_bytes().iter().map(blank).collect();
    let mut keep =
        |range: Range<usize>| bytes[range.clone()].copy_from_slice(&source.as_bytes()[range]);

    let mut is_in_code = false;
    for (event, range) in events(source) {
        match event {
            Event::Start(Tag::CodeBlock(_)) => is_in_code = true,
            Event::End(TagEnd::CodeBlock) => is_in_code = false,
            Event::Text(_) if !is_in_code => {
                // An escaped sign stays escaped.
                let escape = usize::from(source[..range.start].ends_with('\\'));
                keep(range.start - escape..range.end);
            }
            // A block that opens with a comment runs to the end of the line, and the rest is text.
            Event::Start(Tag::HtmlBlock)
                if source[range.clone()].trim_start().starts_with("<!--") =>
            {
                let mut start = range.start;
                for comment in comments(&source[range.clone()]) {
                    keep(start..range.start + comment.start);
                    start = range.start + comment.end;
                }
                keep(start..range.end);
            }
            _ => {}
        }
    }
    // Whole characters were kept, so the bytes are still UTF-8.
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

/// The comments in a block of HTML.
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
