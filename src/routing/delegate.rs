//! The command lines of Codex and Gemini. The prompt is never part of one: it goes in on stdin.

use std::io::Write;
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use tempfile::NamedTempFile;

use super::{Agent, DELEGATED, Routes, Tool};
use crate::base::diagnostic::Diagnostic;
use crate::base::edit::toml;
use crate::base::path;
use crate::resolve::Resolved;

/// The options by which a user sets a CLI's access.
const CODEX_ACCESS: [&str; 4] = [
    "--sandbox",
    "-s",
    "--dangerously-bypass-approvals-and-sandbox",
    "--yolo",
];
const GEMINI_ACCESS: [&str; 3] = ["--approval-mode", "--yolo", "-y"];

pub struct Call {
    pub command: Command,
    pub model: String,
    pub timeout: Duration,
    pub warnings: Vec<String>,
    /// Must outlive the call.
    _policy: Option<NamedTempFile>,
}

/// The instructions come first, also so that a leading `/` in the task is no command to Gemini.
pub fn prompt(tool: Tool, instructions: &str, task: &str) -> String {
    let prompt = format!("# Your role\n\n{instructions}\n\n# Your task\n\n{task}\n");
    // Gemini inlines the file after an `@` without a tool call, so no guard would see it. It leaves the escape in.
    if tool == Tool::Gemini && prompt.contains('@') {
        return format!(
            "Below, read each `\\@` without its backslash.\n\n{}",
            prompt.replace('@', "\\@")
        );
    }
    prompt
}

impl Routes {
    pub fn call(&self, name: &str, tool: Tool) -> Result<Call> {
        let (cli, unlisted) = (self.cli(tool), Agent::default());
        let agent = self.agents.get(name).unwrap_or(&unlisted);
        let sandbox = agent.sandbox.as_deref().unwrap_or("analysis");
        let sandbox = self
            .codex
            .sandbox
            .get(sandbox)
            .map_or(sandbox, String::as_str);
        if !["read-only", "workspace-write", "danger-full-access"].contains(&sandbox) {
            bail!(
                "`{sandbox}` is no sandbox; set `agents.{name}.sandbox` to analysis, implementation, read-only or workspace-write"
            );
        }
        let mut flags = Vec::new();
        for given in cli.flags.iter().chain(agent.flags.iter()) {
            flags.extend(
                shlex::split(given)
                    .with_context(|| format!("the flags `{given}` have an unclosed quote"))?,
            );
        }
        let mut warnings = Vec::new();
        if tool == Tool::Codex && flags.iter().any(|flag| flag == "--full-auto") {
            flags.retain(|flag| flag != "--full-auto");
            warnings
                .push("Codex no longer takes `--full-auto`, so it is left out; remove it from `codex.flags`".into());
        }
        // Both CLIs refuse an option that comes twice, so ours gives way to the user's.
        let given = |names: &[&str]| {
            flags
                .iter()
                .find(|flag| names.contains(&flag.split('=').next().unwrap_or(flag)))
        };
        let own_access = given(if tool == Tool::Codex {
            &CODEX_ACCESS
        } else {
            &GEMINI_ACCESS
        });
        warnings.extend(
            own_access.map(|flag| {
                format!("`{flag}` in `flags` overrides the {sandbox} sandbox of {name}")
            }),
        );
        let model = agent.cli_model.clone().unwrap_or_else(|| cli.model.clone());

        let (mut command, mut policy) = (Command::new(which::which(tool.name())?), None);
        if tool == Tool::Codex {
            command.arg("exec").args(
                ["--sandbox", sandbox]
                    .into_iter()
                    .filter(|_| own_access.is_none()),
            );
            for option in [&["--skip-git-repo-check"][..], &["--color", "never"]] {
                command.args(option.iter().filter(|_| given(&option[..1]).is_none()));
            }
        } else {
            // No approval mode of Gemini is read-only: leaving plan mode unlocks every tool. A policy holds.
            let (mode, denied) = match sandbox {
                "read-only" => (
                    "default",
                    r#", "run_shell_command", "write_file", "replace""#,
                ),
                _ => ("auto_edit", ""),
            };
            let file = policy.insert(
                tempfile::Builder::new()
                    .prefix("orchex-")
                    .suffix(".toml")
                    .tempfile()?,
            );
            writeln!(
                file,
                "[[rule]]\ntoolName = [\"enter_plan_mode\", \"exit_plan_mode\"{denied}]\ndecision = \"deny\"\npriority = 999"
            )?;
            command.arg("--admin-policy").arg(file.path());
            command.args(
                ["--approval-mode", mode]
                    .into_iter()
                    .filter(|_| own_access.is_none()),
            );
        }
        let names_model = !model.is_empty() && given(&["--model", "-m"]).is_none();
        command
            .args(["--model", &model].into_iter().filter(|_| names_model))
            .args(&flags);
        command
            .args((tool == Tool::Codex).then_some("-"))
            .env(DELEGATED, "1");
        Ok(Call {
            command,
            model,
            timeout: Duration::from_secs(cli.timeout.into()),
            warnings,
            _policy: policy,
        })
    }
}

/// From the agent's file for whichever target this project has.
pub fn installed_instructions(resolved: &Resolved, routes: &Routes, agent: &str) -> Result<String> {
    path::check_name(agent)?;
    let read = |file: String| resolved.reader.text(&resolved.project.path(&file));
    if let Some(markdown) =
        read(format!(".claude/agents/{agent}.md"))?.or(read(format!(".gemini/agents/{agent}.md"))?)
    {
        return Ok(super::instructions(&markdown));
    }
    let file = format!(".codex/agents/{agent}.toml");
    match read(file.clone())? {
        Some(source) => Ok(toml::read(&file, &source)?["developer_instructions"]
            .as_str()
            .unwrap_or_default()
            .into()),
        None if routes.agents.contains_key(agent) => {
            bail!("the agent `{agent}` is not installed; run `orchex install agent-routing`")
        }
        None => Err(Diagnostic::unknown("agent", agent, routes.agents.keys()).into()),
    }
}
