//! Shows third-party code that is new or has changed, and asks.

mod screen;

use std::io::{self, IsTerminal};

use anyhow::Result;

use super::changes;
use crate::base::diagnostic::Diagnostic;
use crate::base::ui;
use crate::ops::consent::{Item, Prompt};
use screen::visible;

pub struct Terminal;

impl Prompt for Terminal {
    fn show(&self, items: &[Item]) {
        ui::say("This installs or changes code and permissions from a git source:");
        for line in screen::lines(items) {
            ui::say(line);
        }
    }

    fn ask(&self, warnings: &[Diagnostic]) -> Result<bool> {
        changes::warn(warnings);
        if !self.is_interactive() {
            return Ok(false);
        }
        ui::say("Go on? [y/N]");
        let mut answer = String::new();
        io::stdin().read_line(&mut answer)?;
        Ok(matches!(&*answer.trim().to_lowercase(), "y" | "yes"))
    }

    fn ask_value(&self, question: &str) -> Result<Option<String>> {
        ui::say(format_args!("{}. Its value:", visible(question)));
        let mut answer = String::new();
        io::stdin().read_line(&mut answer)?;
        Ok(Some(answer.trim().to_owned()).filter(|value| !value.is_empty()))
    }

    fn is_interactive(&self) -> bool {
        io::stdin().is_terminal()
    }
}
