//! The command lines of Codex and Gemini. The prompt is never part of one: it goes in on stdin.

use std::io::Write;
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use tempfile::NamedTempFile;

use super::{Agent, DELEGATED, Routes, Tool};

pub struct Call {
    pub command: Command,
    pub model: String,
    pub timeout: Duration,
    pub warnings: Vec<String>,
    /// Must outlive the call.
    _policy: Option<NamedTempFile>,
}

impl Routes {
    pub fn call(&self, name: &str, tool: Tool) -> Result<Call> {
        let (cli, unlisted) = (self.cli(tool), Agent::default());
        let agent = self.agents.get(name).unwrap_or(&unlisted);
        let sandbox = agent.sandbox.as_deref().unwrap_or("analysis");
        let sandbox = self.codex.sandbox.get(sandbox).map_or(sandbox, String::as_str);
        if !["read-only", "workspace-write", "danger-full-access"].contains(&sandbox) {
            bail!(
                "`{sandbox}` is no sandbox; set `agents.{name}.sandbox` to analysis, implementation, read-only or workspace-write"
            );
        }
        let mut flags = Vec::new();
        for given in cli.flags.iter().chain(agent.flags.iter()) {
            flags.extend(shlex::split(given).with_context(|| format!("the flags `{given}` have an unclosed quote"))?);
        }
        let mut warnings = Vec::new();
        if tool == Tool::Codex && flags.iter().any(|flag| flag == "--full-auto") {
            flags.retain(|flag| flag != "--full-auto");
            warnings
                .push("Codex no longer takes `--full-auto`, so it is left out; remove it from `codex.flags`".into());
        }
        let model = agent.cli_model.clone().unwrap_or_else(|| cli.model.clone());

        let (mut command, mut policy) = (Command::new(which::which(tool.name())?), None);
        if tool == Tool::Codex {
            command.args(["exec", "--sandbox", sandbox, "--skip-git-repo-check", "--color", "never"]);
        } else {
            // No approval mode of Gemini is read-only: leaving plan mode unlocks every tool. A policy holds.
            let (mode, denied) = match sandbox {
                "read-only" => ("default", r#", "run_shell_command", "write_file", "replace""#),
                _ => ("auto_edit", ""),
            };
            let file = policy.insert(tempfile::Builder::new().prefix("orchex-").suffix(".toml").tempfile()?);
            writeln!(
                file,
                "[[rule]]\ntoolName = [\"enter_plan_mode\", \"exit_plan_mode\"{denied}]\ndecision = \"deny\"\npriority = 999"
            )?;
            command.arg("--admin-policy").arg(file.path());
            if !flags.iter().any(|flag| flag.starts_with("--approval-mode") || flag == "--yolo" || flag == "-y") {
                command.args(["--approval-mode", mode]);
            }
        }
        command.args(["--model", &model].into_iter().filter(|_| !model.is_empty())).args(flags);
        command.args((tool == Tool::Codex).then_some("-")).env(DELEGATED, "1");
        Ok(Call { command, model, timeout: Duration::from_secs(cli.timeout.into()), warnings, _policy: policy })
    }
}
