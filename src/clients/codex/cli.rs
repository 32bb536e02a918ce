//! The command line of `codex exec`.

use anyhow::Result;

use super::Codex;
use crate::base::diagnostic::{Code, Diagnostic};
use crate::clients::delegation::{Cli, Invocation, Request, ShellCall};

const REMOVED_FLAG: &str = "--full-auto";

impl Cli for Codex {
    fn is_prompted(&self, call: &ShellCall) -> bool {
        call.arguments
            .iter()
            .any(|word| word == "exec" || word == "e")
    }

    fn access_options(&self) -> &'static [&'static str] {
        &[
            "--sandbox",
            "-s",
            "--dangerously-bypass-approvals-and-sandbox",
            "--yolo",
        ]
    }

    fn invocation(&self, request: &Request) -> Result<Invocation> {
        let mut words = vec!["exec"];
        if request.given(self.access_options()).is_none() {
            words.extend(["--sandbox", request.sandbox.as_ref()]);
        }
        if request.given(&["--skip-git-repo-check"]).is_none() {
            words.push("--skip-git-repo-check");
        }
        if request.given(&["--color"]).is_none() {
            words.extend(["--color", "never"]);
        }

        let mut call = Invocation::default();
        call.arguments.extend(words.into_iter().map(str::to_owned));
        call.arguments.extend(request.model_arguments());
        call.arguments.extend(
            request
                .flags
                .iter()
                .filter(|flag| *flag != REMOVED_FLAG)
                .cloned(),
        );
        call.arguments.push("-".into());

        if request.flags.iter().any(|flag| flag == REMOVED_FLAG) {
            let message = format!("Codex no longer takes `{REMOVED_FLAG}`, so it is left out");
            call.warnings
                .push(Diagnostic::new(Code::Ignored, message).help("remove it from `codex.flags`"));
        }
        Ok(call)
    }
}
