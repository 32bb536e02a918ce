//! One event of a client's call, with its command line, which is parsed once for all that need it.

use std::cell::OnceCell;

use anyhow::Result;

use crate::base::path;
use crate::clients::ClientId;
use crate::guard::shell::{self, Simple};
use crate::model::event::Event;
use crate::model::tool_name::ToolName;

pub struct Call<'a> {
    pub client: ClientId,
    pub event: &'a Event,
    parsed: OnceCell<Result<Vec<Simple>>>,
}

impl<'a> Call<'a> {
    pub fn new(client: ClientId, event: &'a Event) -> Self {
        Self {
            client,
            event,
            parsed: OnceCell::new(),
        }
    }

    /// The same as `commands`, with the reason where a command line cannot be read.
    pub fn parsed(&self) -> &Result<Vec<Simple>> {
        self.parsed.get_or_init(|| {
            let (line, cwd) = (&self.event.command, || path::resolve(&self.event.cwd()));
            match self.event.tool {
                // On Windows, the other clients' one tool for commands may be either shell.
                ToolName::Bash if cfg!(windows) && self.client != ClientId::CLAUDE => {
                    let mut commands = shell::parse(line, &cwd())?;
                    commands.extend(shell::parse_powershell(line, &cwd())?);
                    Ok(commands)
                }
                ToolName::Bash | ToolName::Monitor => shell::parse(line, &cwd()),
                ToolName::PowerShell => shell::parse_powershell(line, &cwd()),
                _ => Ok(Vec::new()),
            }
        })
    }

    /// The simple commands of a shell call; none for any other tool.
    pub fn commands(&self) -> &[Simple] {
        self.parsed().as_deref().unwrap_or_default()
    }
}
