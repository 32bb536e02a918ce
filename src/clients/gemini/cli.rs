//! The command line of a headless Gemini.

use std::io::Write;

use anyhow::Result;

use super::Gemini;
use crate::clients::delegation::{Cli, Invocation, Request, Sandbox, ShellCall};

/// `--prompt`, or `-p`, alone or in a cluster such as `-yp`.
fn is_prompt_flag(word: &str) -> bool {
    match word.strip_prefix("--") {
        Some(name) => name.split('=').next() == Some("prompt"),
        None => word.starts_with('-') && word.contains('p'),
    }
}

impl Cli for Gemini {
    fn is_prompted(&self, call: &ShellCall) -> bool {
        let mut options = call.arguments.iter().take_while(|word| *word != "--");
        call.has_input || options.any(|word| is_prompt_flag(word))
    }

    fn access_options(&self) -> &'static [&'static str] {
        &["--approval-mode", "--yolo", "-y"]
    }

    fn invocation(&self, request: &Request) -> Result<Invocation> {
        // No approval mode is read-only, since leaving plan mode unlocks every tool.
        // A policy holds.
        let mut denied = vec!["enter_plan_mode", "exit_plan_mode"];
        let mode = if request.sandbox == Sandbox::ReadOnly {
            denied.extend(["run_shell_command", "write_file", "replace"]);
            "default"
        } else {
            "auto_edit"
        };
        let mut policy = tempfile::Builder::new()
            .prefix("orchex-")
            .suffix(".toml")
            .tempfile()?;
        writeln!(
            policy,
            "[[rule]]\ntoolName = {denied:?}\ndecision = \"deny\"\npriority = 999"
        )?;

        let mut arguments = vec![
            "--admin-policy".into(),
            policy.path().to_string_lossy().into_owned(),
        ];
        if request.given(self.access_options()).is_none() {
            arguments.extend(["--approval-mode".into(), mode.into()]);
        }
        arguments.extend(request.model_arguments());
        arguments.extend_from_slice(&request.flags);
        Ok(Invocation {
            arguments,
            warnings: Vec::new(),
            scratch_file: Some(policy),
        })
    }

    /// Gemini inlines the file after an `@` without a tool call, so no guard would see it. It
    /// leaves the escape in the text.
    fn as_plain_text(&self, prompt: String) -> String {
        if !prompt.contains('@') {
            return prompt;
        }
        format!(
            "Below, read each `\\@` without its backslash.\n\n{}",
            prompt.replace('@', "\\@")
        )
    }
}
