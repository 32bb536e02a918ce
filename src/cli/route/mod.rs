//! `route` and `delegate`, and how both take their text.

mod delegate;
mod explain;

use std::io::{self, IsTerminal};

use anyhow::{Context, Result, bail};

use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::ui;
pub use delegate::{Delegate, delegate};
pub use explain::route;

/// The words given. Standard input stands in where there are none, or for a last `-`.
fn text_or_stdin(words: &[String]) -> Result<String> {
    let given = words.strip_suffix(&["-".to_owned()]).unwrap_or(words);
    let wants_stdin = words.is_empty() || given.len() < words.len();
    let mut text = given.join(" ");

    if wants_stdin && !io::stdin().is_terminal() {
        if !text.is_empty() {
            text += "\n\n";
        }
        text += &io::read_to_string(io::stdin()).context("cannot read standard input")?;
    } else if is_stdin_a_pipe() {
        // Reading it unasked would hang where a caller merely leaves it open.
        ui::warn(
            Diagnostic::new(Code::Ignored, "standard input is not read")
                .help("to append it to the text, end the command with `-`"),
        );
    }

    if text.trim().is_empty() {
        bail!(
            Diagnostic::new(Code::Usage, "there is no text")
                .help("give it as an argument or on standard input")
        );
    }
    Ok(text)
}

#[cfg(unix)]
fn is_stdin_a_pipe() -> bool {
    use std::os::unix::fs::FileTypeExt;
    std::fs::metadata("/dev/stdin").is_ok_and(|meta| meta.file_type().is_fifo())
}

#[cfg(not(unix))]
fn is_stdin_a_pipe() -> bool {
    false
}
