//! Turns an agent's route into the command line of the client that will run it.

use std::process::Command;
use std::time::Duration;

use anyhow::{Result, bail};
use tempfile::NamedTempFile;

use super::{Agent, DELEGATED, Routes, Tool};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::path;
use crate::clients::ClientId;
use crate::clients::delegation::{Cli, Request, Sandbox};
use crate::resolve::Resolved;

pub struct Call {
    pub command: Command,
    pub model: String,
    pub timeout: Duration,
    pub warnings: Vec<Diagnostic>,
    /// Must outlive the call.
    _scratch_file: Option<NamedTempFile>,
}

fn client_cli(tool: Tool) -> Option<&'static dyn Cli> {
    match tool {
        Tool::Cli(client) => client.cli(),
        Tool::ClaudeDirect | Tool::Auto => None,
    }
}

/// The instructions come first, also so that a leading `/` in the task is no command to the client.
pub fn prompt(tool: Tool, instructions: &str, task: &str) -> String {
    let prompt = format!("# Your role\n\n{instructions}\n\n# Your task\n\n{task}\n");
    match client_cli(tool) {
        Some(cli) => cli.as_plain_text(prompt),
        None => prompt,
    }
}

/// From the agent's file for whichever target this project has.
pub fn installed_instructions(resolved: &Resolved, routes: &Routes, agent: &str) -> Result<String> {
    path::check_name(agent)?;
    let read = |file: &str| resolved.reader.text(&resolved.project.path(file));
    for client in ClientId::all() {
        if let Some(instructions) = client.installed_agent(agent, &read)? {
            return Ok(instructions);
        }
    }
    if routes.agents.contains_key(agent) {
        bail!(
            Diagnostic::new(
                Code::Missing,
                format!("the agent `{agent}` is not installed")
            )
            .help("run `orchex install agent-routing`")
        );
    }
    bail!(Diagnostic::unknown("agent", agent, routes.agents.keys()))
}

impl Routes {
    pub fn call(&self, name: &str, tool: Tool) -> Result<Call> {
        let (Tool::Cli(client), Some(cli)) = (tool, client_cli(tool)) else {
            bail!(Diagnostic::new(
                Code::Usage,
                format!("{} is no CLI", tool.name())
            ));
        };
        let unconfigured = super::Cli::default();
        let config = self.clis.get(&client).unwrap_or(&unconfigured);
        let unlisted = Agent::default();
        let agent = self.agents.get(name).unwrap_or(&unlisted);
        let model = agent.cli_model.as_ref().unwrap_or(&config.model).clone();
        let request = Request {
            sandbox: self.sandbox(name, agent)?,
            model: if model.is_empty() {
                None
            } else {
                Some(model.clone())
            },
            flags: split_flags(config.flags.iter().chain(agent.flags.iter()))?,
        };

        let mut command = Command::new(which::which(tool.name())?);
        let mut invocation = cli.invocation(&request)?;
        command.args(&invocation.arguments).env(DELEGATED, "1");
        if let Some(flag) = request.given(cli.access_options()) {
            let message = format!(
                "`{flag}` in `flags` overrides the {} sandbox of {name}",
                request.sandbox
            );
            invocation
                .warnings
                .push(Diagnostic::new(Code::Caution, message));
        }
        Ok(Call {
            command,
            model,
            timeout: Duration::from_secs(config.timeout.into()),
            warnings: invocation.warnings,
            _scratch_file: invocation.scratch_file,
        })
    }

    /// An agent names a sandbox, or one of the config's names for one.
    fn sandbox(&self, name: &str, agent: &Agent) -> Result<Sandbox> {
        let given = agent.sandbox.as_deref().unwrap_or("analysis");
        // The names in the first CLI's section hold for every CLI.
        let first = self.clis.values().next();
        let named = first.and_then(|cli| cli.sandbox.get(given));
        let meant = named.map_or(given, String::as_str);
        let Ok(sandbox) = meant.parse() else {
            let help = format!(
                "set `agents.{name}.sandbox` to analysis, implementation, read-only or \
                 workspace-write"
            );
            bail!(Diagnostic::new(Code::Invalid, format!("`{meant}` is no sandbox")).help(help));
        };
        Ok(sandbox)
    }
}

fn split_flags<'a>(lines: impl Iterator<Item = &'a String>) -> Result<Vec<String>> {
    let mut flags = Vec::new();
    for line in lines {
        let Some(words) = shlex::split(line) else {
            bail!(Diagnostic::new(
                Code::Syntax,
                format!("the flags `{line}` have an unclosed quote")
            ));
        };
        flags.extend(words);
    }
    Ok(flags)
}
