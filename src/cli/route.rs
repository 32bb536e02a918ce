//! `route` and `delegate`.

use std::io::{self, IsTerminal};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use serde_json::json;

use super::Exit;
use super::args::Common;
use crate::base::diagnostic::Diagnostic;
use crate::base::edit::toml;
use crate::base::{path, process, text, ui};
use crate::hooks::builtin::audit::cli_calls::CliCall;
use crate::resolve::Resolved;
use crate::routing::keywords::{Decision, Router};
use crate::routing::{self, Routes, Tool};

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

/// As `timeout(1)` has it.
const TIMED_OUT: i32 = 124;

/// The words given; standard input without any, or in place of a last `-`.
fn text_or_stdin(words: &[String]) -> Result<String> {
    let given = words.strip_suffix(&["-".to_owned()]).unwrap_or(words);
    let mut text = given.join(" ");
    if (words.is_empty() || given.len() < words.len()) && !io::stdin().is_terminal() {
        text += if text.is_empty() { "" } else { "\n\n" };
        text += &io::read_to_string(io::stdin()).context("cannot read standard input")?;
    } else if is_stdin_a_pipe() {
        // Reading it unasked would hang where a caller merely leaves it open.
        ui::warn("standard input is not read; to append it to the text, end the command with `-`");
    }
    if text.trim().is_empty() {
        bail!("there is no text; give it as an argument or on standard input");
    }
    Ok(text)
}

fn is_stdin_a_pipe() -> bool {
    #[cfg(unix)]
    return std::fs::metadata("/dev/stdin")
        .is_ok_and(|meta| std::os::unix::fs::FileTypeExt::is_fifo(&meta.file_type()));
    #[cfg(not(unix))]
    return false;
}

pub fn route(common: &Common, words: &[String], agent: Option<String>) -> Result<Exit> {
    let resolved = Resolved::load(common.project()?);
    let routes: Routes = resolved.config(routing::PACKAGE);
    let decision = match agent {
        Some(agent) => {
            if !routes.agents.contains_key(&agent) {
                routing::delegate::installed_instructions(&resolved, &routes, &agent)?;
            }
            Decision {
                agent: Some(agent),
                reason: String::new(),
                scores: Vec::new(),
            }
        }
        None if words == [""] => resolved.config::<Router>(routing::PACKAGE).decide(""),
        None => resolved
            .config::<Router>(routing::PACKAGE)
            .decide(&text_or_stdin(words)?),
    };
    resolved
        .take_problems()
        .iter()
        .chain(&resolved.suspect_overrides(routing::PACKAGE))
        .for_each(ui::warn);
    let (tool, why) = decision
        .agent
        .as_ref()
        .map(|agent| routes.tool(agent, None))
        .unzip();
    let reason = [decision.reason, why.unwrap_or_default()]
        .join("; ")
        .trim_matches([';', ' '])
        .to_owned();
    if common.json {
        ui::json(
            &json!({ "agent": decision.agent, "tool": tool, "reason": reason, "scores": decision.scores }),
        );
    } else {
        ui::out(
            decision
                .agent
                .zip(tool)
                .map_or("no hint".into(), |(agent, tool)| {
                    format!("{agent}: {}", tool.name())
                }),
        );
        ui::out(reason);
    }
    Ok(Exit::DONE)
}

pub fn delegate(common: &Common, request: &Delegate) -> Result<Exit> {
    let (resolved, agent) = (Resolved::load(common.project()?), &request.agent);
    let routes: Routes = resolved.config(routing::PACKAGE);
    // The layer that is left out may be the one that narrows the sandbox.
    if let Some(problem) = resolved.take_problems().first() {
        bail!("nothing was delegated: {problem}");
    }
    resolved
        .suspect_overrides(routing::PACKAGE)
        .iter()
        .for_each(ui::warn);
    let instructions = routing::delegate::installed_instructions(&resolved, &routes, agent)?;
    let (tool, why) = routes.tool(agent, request.tool);
    if tool == Tool::ClaudeDirect {
        bail!("{why}: there is no CLI to run. Use the `{agent}` subagent");
    }
    if routing::is_delegated() {
        bail!("this work was already delegated; do it yourself");
    }
    let mut call = routes.call(agent, tool)?;
    call.warnings.iter().for_each(ui::warn);
    if request.dry_run {
        let arguments = call
            .command
            .get_args()
            .map(|word| word.to_string_lossy().into_owned());
        let words: Vec<String> = [tool.name().into()].into_iter().chain(arguments).collect();
        if common.json {
            ui::json(&json!({ "tool": tool, "command": words }));
        } else {
            ui::out(shlex::try_join(words.iter().map(String::as_str))?);
        }
        return Ok(Exit::DONE);
    }

    let task = text_or_stdin(&request.text)?;
    let prompt = routing::delegate::prompt(tool, &instructions, &task);
    let limit = request
        .timeout
        .map_or(call.timeout, |seconds| Duration::from_secs(seconds.into()));
    let echo = (!common.json).then_some(ui::raw as fn(&[u8]));
    let started = Instant::now();
    let finished = process::stream(
        call.command.current_dir(&resolved.project.root),
        prompt.as_bytes(),
        limit,
        echo,
    )?;
    // Codex repeats the prompt on stderr; only the last lines say what went wrong.
    let lines: Vec<&str> = finished
        .stderr
        .lines()
        .filter(|line| !prompt.lines().any(|sent| sent == *line))
        .collect();
    let complaint = lines[lines.len().saturating_sub(12)..].join("\n");
    if resolved.is_enabled("cli-logging") {
        let failure = (!finished.succeeded() || finished.stdout.trim().is_empty())
            .then(|| format!("{}\n{complaint}", finished.ending()));
        let duration_ms = started.elapsed().as_millis().try_into()?;
        let entry = CliCall {
            tool,
            agent: Some(agent),
            model: &call.model,
            duration_ms,
            prompt: &task,
            failure: failure.as_deref(),
        };
        let session = std::env::var("CLAUDE_CODE_SESSION_ID").unwrap_or_default();
        crate::log::write(&resolved.project, &session, "cli_call", &entry.fields())
            .err()
            .iter()
            .for_each(|error| ui::warn(format_args!("{error:#}")));
    }
    if common.json {
        ui::json(
            &json!({ "agent": agent, "tool": tool, "exit_code": finished.code, "timed_out": finished.timed_out, "answer": finished.stdout }),
        );
    }
    if !finished.succeeded() {
        complaint.lines().for_each(ui::say);
        let more = if finished.timed_out {
            format!(" after {limit:?}; `--timeout SECONDS` gives it longer")
        } else {
            String::new()
        };
        ui::error(&anyhow::anyhow!(
            "{} {}{more}",
            tool.name(),
            finished.ending()
        ));
    }
    Ok(Exit::of_child(
        finished.timed_out.then_some(TIMED_OUT).or(finished.code),
    ))
}
