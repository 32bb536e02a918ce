//! All terminal output. Data goes to stdout and status to stderr; a closed pipe is not an error.
//! Any other failure of stdout is kept for the end of the command, which is not cut short by it.

use std::fmt::Display;
use std::io::{self, ErrorKind, Write};
use std::sync::OnceLock;

use anstyle::{AnsiColor, Style};
use serde::Serialize;
use unicode_width::UnicodeWidthStr;

use super::diagnostic::{Code, Diagnostic};

pub const RED: Style = AnsiColor::Red.on_default().bold();
pub const YELLOW: Style = AnsiColor::Yellow.on_default().bold();
pub const GREEN: Style = AnsiColor::Green.on_default();
pub const BOLD: Style = Style::new().bold();

const COLUMN_GAP: usize = 2;

static FAILED_WRITE: OnceLock<io::Error> = OnceLock::new();

/// Takes the result of a write to stdout.
pub fn note_write(result: io::Result<()>) {
    if let Err(error) = result
        && error.kind() != ErrorKind::BrokenPipe
    {
        _ = FAILED_WRITE.set(error);
    }
}

/// Why some of the output is missing, if it is.
pub fn lost_output() -> Option<Diagnostic> {
    let fault = Diagnostic::new(Code::Io, FAILED_WRITE.get()?);
    let help = "the command ran, but its output is incomplete, so send that elsewhere";
    Some(fault.during("cannot write to stdout").help(help))
}

pub fn out(line: impl Display) {
    note_write(writeln!(anstream::stdout(), "{line}"));
}

/// Unstyled and unfiltered, for protocols and file contents.
pub fn raw(bytes: &[u8]) {
    let mut stdout = io::stdout().lock();
    note_write(stdout.write_all(bytes).and_then(|()| stdout.flush()));
}

pub fn json(value: &impl Serialize) {
    raw((serde_json::to_string_pretty(value).unwrap_or_default() + "\n").as_bytes());
}

pub fn say(line: impl Display) {
    _ = writeln!(anstream::stderr(), "{line}");
}

pub fn warn(message: impl Display) {
    say(format_args!("{YELLOW}warning:{YELLOW:#} {message}"));
}

pub fn error(error: &anyhow::Error) {
    say(format_args!("{RED}error:{RED:#} {error:#}"));
}

/// Left-aligned columns under a bold header; an empty header prints none.
pub fn table(header: &[&str], rows: &[Vec<String>]) {
    for (index, line) in aligned(header, rows).iter().enumerate() {
        let is_header = index == 0 && !header.is_empty();
        let style = if is_header { BOLD } else { Style::new() };
        out(format_args!("{style}{line}{style:#}"));
    }
}

/// A line for each row that has cells. Widths are a terminal's: a Japanese character takes two.
pub(super) fn aligned(header: &[&str], rows: &[Vec<String>]) -> Vec<String> {
    let printable = |cell: &str| cell.replace(char::is_control, " ");
    let mut table: Vec<Vec<String>> = vec![header.iter().map(|title| printable(title)).collect()];
    for row in rows {
        table.push(row.iter().map(|cell| printable(cell)).collect());
    }
    table.retain(|row| !row.is_empty());

    let width_of = |column: usize| {
        let cells = table.iter().filter_map(|row| row.get(column));
        cells.map(|cell| cell.width()).max()
    };
    let widths: Vec<usize> = (0..).map_while(width_of).collect();

    let mut lines = Vec::new();
    for row in &table {
        let mut line = String::new();
        for (cell, width) in row.iter().zip(&widths) {
            line += cell;
            line += &" ".repeat(width - cell.width() + COLUMN_GAP);
        }
        lines.push(line.trim_end().to_owned());
    }
    lines
}
