//! Runs an agent in the CLI that it is routed to.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use anyhow::{Result, bail};

use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::process::{self, Finished};
use crate::hooks::builtin::audit::cli_calls::CliCall;
use crate::resolve::Resolved;
use crate::routing::delegate::{self, Call};
use crate::routing::{self, Route, Routes, Tool};

/// How many lines of a CLI's standard error are kept.
const COMPLAINT_LINES: usize = 12;

/// Fails on any problem, since a config layer that is left out may be what narrows the sandbox.
pub fn intact_routes(resolved: &Resolved) -> Result<Routes> {
    let routes = resolved.config(routing::PACKAGE);
    if let Some(problem) = resolved.take_problems().into_iter().next() {
        bail!(problem.during("nothing was delegated"));
    }
    Ok(routes)
}

/// A call that lacks only its task.
pub struct Delegation<'a> {
    resolved: &'a Resolved,
    agent: &'a str,
    instructions: String,
    pub tool: Tool,
    pub call: Call,
}

pub struct Answer {
    pub finished: Finished,
    /// The end of the CLI's standard error.
    pub complaint: String,
    /// Why the CLI did not succeed.
    pub failure: Option<Diagnostic>,
    /// Why the call could not be logged.
    pub log_failure: Option<Diagnostic>,
}

impl<'a> Delegation<'a> {
    /// `chosen` overrides the agent's route.
    pub fn new(
        resolved: &'a Resolved,
        routes: &Routes,
        agent: &'a str,
        chosen: Option<Tool>,
    ) -> Result<Self> {
        let instructions = delegate::installed_instructions(resolved, routes, agent)?;
        let Route { tool, reason } = routes.route(agent, chosen);
        if tool == Tool::ClaudeDirect {
            bail!(
                Diagnostic::new(Code::Usage, format!("{reason}: there is no CLI to run"))
                    .consequence(format!("Use the `{agent}` subagent"))
            );
        }
        if routing::is_delegated() {
            bail!(
                Diagnostic::new(Code::Usage, "this work was already delegated")
                    .help("do it yourself")
            );
        }
        Ok(Self {
            resolved,
            agent,
            instructions,
            tool,
            call: routes.call(agent, tool)?,
        })
    }

    pub fn command_line(&self) -> Vec<String> {
        let mut words = vec![self.tool.name().to_owned()];
        for argument in self.call.command.get_args() {
            words.push(argument.to_string_lossy().into_owned());
        }
        words
    }

    /// `timeout` overrides the config. `echo` gets the CLI's output as it comes.
    pub fn run(
        mut self,
        task: &str,
        timeout: Option<Duration>,
        echo: Option<fn(&[u8])>,
    ) -> Result<Answer> {
        let prompt = delegate::prompt(self.tool, &self.instructions, task);
        let limit = timeout.unwrap_or(self.call.timeout);
        let command = self.call.command.current_dir(&self.resolved.project.root);
        let started = Instant::now();
        let finished = process::stream(command, prompt.as_bytes(), limit, echo)?;

        let complaint = complaint(&finished.stderr, &prompt);
        let has_answered = finished.succeeded() && !finished.stdout.trim().is_empty();
        let call = CliCall {
            tool: self.tool,
            agent: Some(self.agent),
            model: Some(&self.call.model),
            duration_ms: started.elapsed().as_millis().try_into()?,
            prompt: task,
            failure: if has_answered {
                None
            } else {
                Some(format!("{}\n{complaint}", finished.ending()))
            },
        };
        let logged = call.log_if_enabled(self.resolved);

        Ok(Answer {
            failure: failure(self.tool, &finished, limit),
            log_failure: logged.err().map(Diagnostic::from),
            finished,
            complaint,
        })
    }
}

/// Codex repeats the prompt on standard error, and only the last lines say what went wrong.
fn complaint(stderr: &str, prompt: &str) -> String {
    let sent: HashSet<&str> = prompt.lines().collect();
    let lines: Vec<&str> = stderr.lines().filter(|line| !sent.contains(line)).collect();
    lines[lines.len().saturating_sub(COMPLAINT_LINES)..].join("\n")
}

fn failure(tool: Tool, finished: &Finished, limit: Duration) -> Option<Diagnostic> {
    if finished.succeeded() {
        return None;
    }
    let ending = format!("{} {}", tool.name(), finished.ending());
    if !finished.timed_out {
        return Some(Diagnostic::new(Code::External, ending));
    }
    let timed_out = Diagnostic::new(Code::External, format!("{ending} after {limit:?}"));
    Some(timed_out.help("`--timeout SECONDS` gives it longer"))
}
