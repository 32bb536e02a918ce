//! `delegate`: hands a task to an agent in another CLI.

use std::time::Duration;

use anyhow::Result;
use serde::Serialize;

use super::text_or_stdin;
use crate::base::ui;
use crate::cli::Exit;
use crate::cli::args::Common;
use crate::ops::delegate::{Answer, Delegation, intact_routes};
use crate::resolve::Resolved;
use crate::routing::{self, Tool};

/// The exit status of `timeout(1)`.
const TIMED_OUT: i32 = 124;

#[derive(clap::Args)]
pub struct Delegate {
    /// An installed agent
    pub agent: String,
    /// The task; a last `-` appends standard input [default: standard input]
    pub text: Vec<String>,
    /// Use this CLI for this call, whatever the route
    #[arg(long)]
    pub tool: Option<Tool>,
    /// Give up after this long [default: the CLI's `timeout` in the config]
    #[arg(long, value_name = "SECONDS")]
    pub timeout: Option<u32>,
    /// Print the command line, and run nothing
    #[arg(long)]
    pub dry_run: bool,
}

#[derive(Serialize)]
struct DryRun {
    tool: Tool,
    command: Vec<String>,
}

#[derive(Serialize)]
struct Delegated<'a> {
    agent: &'a str,
    tool: Tool,
    exit_code: Option<i32>,
    timed_out: bool,
    answer: &'a str,
}

pub fn delegate(common: &Common, request: &Delegate) -> Result<Exit> {
    let resolved = Resolved::load(common.project()?);
    let routes = intact_routes(&resolved)?;
    for warning in resolved.suspect_overrides(routing::PACKAGE) {
        ui::warn(warning);
    }
    let delegation = Delegation::new(&resolved, &routes, &request.agent, request.tool)?;
    for warning in &delegation.call.warnings {
        ui::warn(warning);
    }
    if request.dry_run {
        return show_command(common, &delegation);
    }

    let task = text_or_stdin(&request.text)?;
    let timeout = request.timeout.map(u64::from).map(Duration::from_secs);
    let echo: Option<fn(&[u8])> = if common.json { None } else { Some(ui::raw) };
    let tool = delegation.tool;
    let answer = delegation.run(&task, timeout, echo)?;
    Ok(show_answer(common, &request.agent, tool, answer))
}

fn show_command(common: &Common, delegation: &Delegation) -> Result<Exit> {
    let command = delegation.command_line();
    if common.json {
        let tool = delegation.tool;
        ui::json(&DryRun { tool, command });
    } else {
        ui::out(shlex::try_join(command.iter().map(String::as_str))?);
    }
    Ok(Exit::DONE)
}

fn show_answer(common: &Common, agent: &str, tool: Tool, answer: Answer) -> Exit {
    let finished = answer.finished;
    if let Some(warning) = answer.log_failure {
        ui::warn(warning);
    }
    if common.json {
        ui::json(&Delegated {
            agent,
            tool,
            exit_code: finished.code,
            timed_out: finished.timed_out,
            answer: &finished.stdout,
        });
    }
    if let Some(failure) = answer.failure {
        for line in answer.complaint.lines() {
            ui::say(line);
        }
        ui::error(&failure.into());
    }

    if finished.timed_out {
        Exit::of_child(Some(TIMED_OUT))
    } else {
        Exit::of_child(finished.code)
    }
}
