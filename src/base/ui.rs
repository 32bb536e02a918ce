//! All terminal output. Data goes to stdout and status to stderr; a closed pipe is not an error.

use std::fmt::Display;
use std::io::Write;

use anstyle::{AnsiColor, Style};
use serde::Serialize;
use unicode_width::UnicodeWidthStr;

pub const RED: Style = AnsiColor::Red.on_default().bold();
pub const YELLOW: Style = AnsiColor::Yellow.on_default().bold();
pub const GREEN: Style = AnsiColor::Green.on_default();
pub const BOLD: Style = Style::new().bold();

const COLUMN_GAP: usize = 2;

pub fn out(line: impl Display) {
    _ = writeln!(anstream::stdout(), "{line}");
}

/// Unstyled and unfiltered, for protocols and file contents.
pub fn raw(bytes: &[u8]) {
    let mut stdout = std::io::stdout().lock();
    _ = stdout.write_all(bytes).and_then(|()| stdout.flush());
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
