//! All terminal output. Data goes to stdout and status to stderr; a closed pipe is not an error.
//! Any other failure of stdout is kept for the end of the command, which is not cut short by it.

use std::fmt::Display;
use std::io::{self, ErrorKind, IsTerminal, Write};
use std::sync::OnceLock;

use anstyle::{AnsiColor, Style};
use serde::Serialize;

use super::diagnostic::{Code, Diagnostic};
use super::table;

pub const RED: Style = AnsiColor::Red.on_default().bold();
pub const YELLOW: Style = AnsiColor::Yellow.on_default().bold();
pub const GREEN: Style = AnsiColor::Green.on_default();
pub const BOLD: Style = Style::new().bold();

const PROGRESS_WIDTH: usize = 32;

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

/// On a terminal, a line that the next one replaces. An empty one clears it.
pub fn progress(line: &str) {
    if io::stderr().is_terminal() {
        _ = write!(anstream::stderr(), "\r{line:<PROGRESS_WIDTH$}\r");
    }
}

pub fn warn(message: impl Display) {
    say(format_args!("{YELLOW}warning:{YELLOW:#} {message}"));
}

pub fn error(error: &anyhow::Error) {
    say(format_args!("{RED}error:{RED:#} {error:#}"));
}

/// Left-aligned columns under a bold header; an empty header prints none.
pub fn table(header: &[&str], rows: &[Vec<String>]) {
    let titles = header.iter().map(ToString::to_string).collect();
    let laid_out = table::lay_out(&[&[titles], rows].concat(), width());
    for (index, lines) in laid_out.iter().enumerate() {
        let style = if index == 0 { BOLD } else { Style::new() };
        for line in lines {
            out(format_args!("{style}{line}{style:#}"));
        }
    }
}

/// Text that wraps between words, with its later lines indented.
pub fn paragraph(text: &str) {
    let lines = table::wrap(&table::printable(text), width().saturating_sub(2));
    out(lines.join("\n  "));
}

/// A pipe has no limit, so that a script finds each row on one line.
fn width() -> usize {
    let stated = std::env::var("COLUMNS").ok();
    let stated = stated.and_then(|columns| columns.parse().ok());
    let known = stated.or_else(terminal_width);
    known.filter(|width| *width > 0).unwrap_or(usize::MAX)
}

#[cfg(unix)]
fn terminal_width() -> Option<usize> {
    let size = rustix::termios::tcgetwinsize(io::stdout()).ok()?;
    Some(size.ws_col.into())
}

#[cfg(not(unix))]
fn terminal_width() -> Option<usize> {
    None
}
