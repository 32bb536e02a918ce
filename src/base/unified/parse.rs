//! Reads a diff as git, `diff -u` or a person writes it.

use std::cmp::Ordering;

use anyhow::{Result, bail};

use super::{Change, Hunk, Section};
use crate::base::diagnostic::{Code, Diagnostic, Location};
use crate::base::{conflict, decode};

/// What git writes for changes other than those of lines.
const NOT_OF_LINES: [&str; 4] = [
    "GIT binary patch",
    "Binary files ",
    "rename from ",
    "copy from ",
];
const HELP: &str =
    "correct it, or delete the patch, edit the installed file and run `orchex patch`";

/// Text before and between the sections, such as a description, is passed over.
pub fn parse(text: &str, file: &str) -> Result<Vec<Section>> {
    if let Some(line) = conflict::first_line(text) {
        bail!(conflict::unresolved(file, line));
    }
    let mut parser = Parser {
        lines: text.split_terminator('\n').collect(),
        next: 0,
        file,
    };
    let mut sections = Vec::new();
    while let Some(line) = parser.peek() {
        if parser.is_at_names() {
            sections.push(parser.section()?);
        } else if NOT_OF_LINES.iter().any(|start| line.starts_with(start)) {
            bail!(parser.fault("a patch can only change the lines of a text file"));
        } else if line.starts_with("@@") {
            bail!(parser.fault("this hunk does not follow a `---` and a `+++` line, or a hunk"));
        } else {
            parser.next += 1;
        }
    }
    if sections.is_empty() && !text.trim().is_empty() {
        parser.next = 0;
        bail!(parser.fault("not a unified diff: it has no `---` and `+++` lines"));
    }
    Ok(sections)
}

struct Parser<'a> {
    lines: Vec<&'a str>,
    next: usize,
    file: &'a str,
}

impl<'a> Parser<'a> {
    fn peek(&self) -> Option<&'a str> {
        self.lines.get(self.next).copied()
    }

    fn fault(&self, message: &str) -> Diagnostic {
        let line = self.lines.len().min(self.next + 1);
        Diagnostic::new(Code::Syntax, message)
            .at(Location::line(self.file, line))
            .help(HELP)
    }

    fn is_at_names(&self) -> bool {
        matches!(self.lines[self.next..], [old, new, ..]
            if old.starts_with("--- ") && new.starts_with("+++ "))
    }

    fn section(&mut self) -> Result<Section> {
        let is_gits = |line: &&&str| line.starts_with("diff ") || line.starts_with("index ");
        let before = self.lines[..self.next].iter().rev();
        let first = self.next - before.take_while(is_gits).count();

        let names = [self.next + 1, self.next].map(|index| name(&self.lines[index][4..]));
        if names.iter().any(|name| name == "/dev/null") {
            let fault = self.fault("a patch cannot add or delete a file");
            bail!(fault.help("commit a file of your own as it is, or `exclude` an output"));
        }
        self.next += 2;

        let mut hunks = Vec::new();
        while self.peek().is_some_and(|line| line.starts_with("@@")) {
            hunks.push(self.hunk()?);
        }
        if hunks.is_empty() {
            bail!(self.fault("expected a hunk, such as `@@ -1,3 +1,4 @@`"));
        }
        Ok(Section {
            names,
            lines: first..self.next,
            hunks,
        })
    }

    fn hunk(&mut self) -> Result<Hunk> {
        let Some((header, (start, mut old_left), (_, mut new_left))) = self.peek().and_then(header)
        else {
            bail!(self.fault("this is no hunk header, such as `@@ -1,3 +1,4 @@`"));
        };
        let mut hunk = Hunk {
            header,
            line: self.next + 1,
            // A hunk without old lines names the line that it follows.
            start: start.saturating_sub(usize::from(old_left > 0)),
            ..Hunk::default()
        };
        let miscounted = self.fault("the hunk does not have as many lines as its header says");
        self.next += 1;

        let mut lacks_break = [false, false];
        while old_left > 0 || new_left > 0 {
            let Some(line) = self.peek().filter(|line| !line.starts_with("@@")) else {
                bail!(miscounted);
            };
            // Editors strip the space from an empty line of context.
            let (is_old, is_new) = match line.chars().next() {
                None | Some(' ') => (true, true),
                Some('-') => (true, false),
                Some('+') => (false, true),
                _ => bail!(self.fault("a line of a hunk must start with a space, `-` or `+`")),
            };
            if (is_old && old_left == 0) || (is_new && new_left == 0) {
                bail!(miscounted);
            }
            old_left -= usize::from(is_old);
            new_left -= usize::from(is_new);
            hunk.add(line.get(1..).unwrap_or_default(), is_old, is_new);
            self.next += 1;
            if self.peek().is_some_and(|line| line.starts_with('\\')) {
                lacks_break = [lacks_break[0] || is_old, lacks_break[1] || is_new];
                self.next += 1;
            }
        }
        hunk.final_break = match lacks_break[0].cmp(&lacks_break[1]) {
            Ordering::Equal => None,
            order => Some(order == Ordering::Greater),
        };

        while self.peek().is_some_and(|line| line.trim().is_empty()) {
            self.next += 1;
        }
        // `git format-patch` signs off with two dashes and a space.
        let goes_on = |line: &str| line.starts_with(['+', '-', ' ']) && line != "-- ";
        if self.peek().is_some_and(goes_on) && !self.is_at_names() {
            bail!(miscounted);
        }
        Ok(hunk)
    }
}

impl Hunk {
    fn add(&mut self, line: &str, is_old: bool, is_new: bool) {
        let at = self.old.len();
        // Git shows a file's byte order mark in its first line. Further down, it is text.
        let line = if self.is_at_top(is_old) {
            decode::without_mark(line)
        } else {
            line
        };
        if is_old {
            self.old.push(line.into());
        }
        if is_old && is_new {
            return;
        }
        let going_on = self.changes.pop_if(|last| last.old.end == at);
        let mut change = going_on.unwrap_or(Change {
            old: at..at,
            new: Vec::new(),
        });
        change.old.end = self.old.len();
        if is_new {
            change.new.push(line.into());
        }
        self.changes.push(change);
    }

    /// Whether the next line is the first of the old text, or else of the new one.
    fn is_at_top(&self, is_old: bool) -> bool {
        let is_first = if is_old {
            self.old.is_empty()
        } else {
            match self.changes.as_slice() {
                [] => self.old.is_empty(),
                [only] => only.old.len() == self.old.len() && only.new.is_empty(),
                _ => false,
            }
        };
        self.start == 0 && is_first
    }
}

/// A first line and a count.
type Extent = (usize, usize);

fn header(line: &str) -> Option<(String, Extent, Extent)> {
    let extent = |text: &str| {
        let (start, count) = text.split_once(',').unwrap_or((text, "1"));
        Some((start.parse().ok()?, count.parse().ok()?))
    };
    let (extents, _) = line.strip_prefix("@@ -")?.split_once(" @@")?;
    let (old, new) = extents.split_once(" +")?;
    Some((format!("@@ -{extents} @@"), extent(old)?, extent(new)?))
}

/// A tab starts a time stamp, and git quotes a name that is not ASCII.
fn name(text: &str) -> String {
    let text = text.split('\t').next().unwrap_or_default().trim();
    let Some(quoted) = text
        .strip_prefix('"')
        .and_then(|rest| rest.strip_suffix('"'))
    else {
        return text.into();
    };
    let mut parts = quoted.split('\\');
    let mut bytes = Vec::from(parts.next().unwrap_or_default());
    for part in parts {
        let octal = part.get(..3).map(|digits| u8::from_str_radix(digits, 8));
        if let Some(Ok(byte)) = octal {
            bytes.push(byte);
            bytes.extend(part[3..].bytes());
        } else {
            bytes.extend(part.bytes());
        }
    }
    String::from_utf8_lossy(&bytes).into()
}
