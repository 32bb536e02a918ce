//! Finds every simple command that a line of shell would run. Nothing is ever executed.
//!
//! `walk` goes through the syntax tree, `words` reads each command off it, and `state` follows
//! what the command changes and what it runs in turn.

mod command;
mod effects;
mod find;
mod heredoc;
mod limits;
mod losses;
mod powershell;
mod prefixes;
mod state;
#[cfg(test)]
mod tests;
mod walk;
mod words;
mod wrappers;

use std::path::Path;

use anyhow::Result;

pub use command::{KNOWN_VARIABLES, Simple};
pub use find::{MOST_FILES, SOME_FILE};
pub use losses::{Loss, losses_of_line};
pub use state::CHANGED_FILES;
use state::Shell;

/// Stands for a function that starts copies of itself without end.
pub const FORK_BOMB: &str = "fork bomb";

/// The commands of a line, in order. A wrapper comes before what it runs.
pub fn parse(line: &str, cwd: &Path) -> Result<Vec<Simple>> {
    let mut shell = Shell::new(cwd);
    shell.walk(line, 0)?;
    Ok(shell.commands)
}

/// The same for a line of PowerShell.
pub fn parse_powershell(line: &str, cwd: &Path) -> Result<Vec<Simple>> {
    let mut commands = parse(&powershell::as_sh(line), cwd)?;
    let as_written = words::excerpt(line);
    for command in &mut commands {
        command.as_written.clone_from(&as_written);
    }
    Ok(commands)
}
