//! All terminal output. Data goes to stdout and status to stderr; a closed pipe is not an error.

use std::fmt::Display;
use std::io::Write;

use anstyle::{AnsiColor, Style};
use serde::Serialize;

pub const RED: Style = AnsiColor::Red.on_default().bold();
pub const YELLOW: Style = AnsiColor::Yellow.on_default().bold();
pub const GREEN: Style = AnsiColor::Green.on_default();
pub const BOLD: Style = Style::new().bold();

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
    let header: Vec<String> = header.iter().map(|&title| title.into()).collect();
    let all = || std::iter::once(&header).chain(rows);
    let width = |column| {
        all()
            .filter_map(|row| row.get(column))
            .map(|cell: &String| cell.chars().count())
            .max()
    };
    let widths: Vec<usize> = (0..).map_while(width).collect();
    for (index, row) in all().enumerate().filter(|(_, row)| !row.is_empty()) {
        let cells = row
            .iter()
            .zip(&widths)
            .map(|(cell, &width)| format!("{:width$}", cell.replace(char::is_control, " ")));
        let style = if index == 0 { BOLD } else { Style::new() };
        out(format_args!(
            "{style}{}{style:#}",
            cells.collect::<Vec<_>>().join("  ").trim_end()
        ));
    }
}
