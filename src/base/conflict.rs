//! The markers that git leaves in a file which it could not merge.

use std::fmt::Display;

use super::diagnostic::{Code, Diagnostic, Location};
use super::markdown::{self, Role};

#[derive(Clone, Copy, PartialEq)]
enum Part {
    Shared,
    Ours,
    Base,
    Theirs,
}

fn is_marker(line: &str, sign: char) -> bool {
    let label = line.trim_start_matches(sign);
    line.len() - label.len() >= 7 && label.chars().next().is_none_or(char::is_whitespace)
}

fn is_outer_marker(line: &str) -> bool {
    is_marker(line, '<') || is_marker(line, '>')
}

/// The number of the first line that opens or closes a conflict.
pub fn first_line(text: &str) -> Option<usize> {
    // Nearly every text ends here, without being split into lines.
    if !text.contains("<<<<<<<") && !text.contains(">>>>>>>") {
        return None;
    }
    Some(text.lines().position(is_outer_marker)? + 1)
}

/// The same in Markdown, where fenced code may show a conflict as an example.
pub fn first_line_in_markdown(text: &str) -> Option<usize> {
    first_line(text)?;
    markdown::lines(text)
        .iter()
        .find(|line| line.role != Role::Fenced && is_outer_marker(line.text))
        .map(|line| line.number)
}

pub fn unresolved(file: impl Display, line: usize) -> Diagnostic {
    Diagnostic::new(Code::MergeConflict, "unresolved merge conflict")
        .at(Location::line(file, line))
        .help("settle it, then run `orchex sync`")
}

/// The text as each side has it, ours first. Without markers the two are the same.
pub fn sides(text: &str) -> [String; 2] {
    let mut ours = String::new();
    let mut theirs = String::new();
    let mut part = Part::Shared;
    // As long as the opening marker, which `conflict-marker-size` can make longer than 7.
    let mut divider = String::new();
    for line in text.split_inclusive('\n') {
        match part {
            Part::Shared if is_marker(line, '<') => {
                divider = "=".repeat(line.len() - line.trim_start_matches('<').len());
                part = Part::Ours;
            }
            Part::Ours if is_marker(line, '|') => part = Part::Base,
            Part::Ours | Part::Base if line.trim_end() == divider => part = Part::Theirs,
            Part::Theirs if is_marker(line, '>') => part = Part::Shared,
            Part::Shared => {
                ours.push_str(line);
                theirs.push_str(line);
            }
            Part::Ours => ours.push_str(line),
            Part::Base => {}
            Part::Theirs => theirs.push_str(line),
        }
    }
    [ours, theirs]
}
