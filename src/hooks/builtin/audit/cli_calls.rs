//! Logs calls to Codex and Gemini: those that the agent makes in the shell, and `delegate`'s.

use anyhow::Result;

use super::{CLI_LOGGING, INPUT_CHARS, OUTPUT_CHARS};
use crate::guard::shell::Simple;
use crate::hooks::builtin::quality::test_result;
use crate::hooks::builtin::routing::direct_call;
use crate::hooks::context::Context;
use crate::log::record::{ErrorClass, FailedCall, Record};
use crate::log::{self, both_ends, excerpt};
use crate::model::reply::Reply;
use crate::resolve::Resolved;
use crate::routing::Tool;
use crate::routing::words::occurs;

const HOOK: &str = "cli-logging/log-cli-calls";

/// The first class that has a sign in the output is the one.
const SIGNS: [(ErrorClass, &[&str]); 4] = [
    (
        ErrorClass::Timeout,
        &["timed out", "exit code 124", "deadline exceeded"],
    ),
    (
        ErrorClass::RateLimit,
        &["429", "rate limit*", "quota", "too many requests"],
    ),
    (
        ErrorClass::Auth,
        &[
            "401",
            "403",
            "unauthorized",
            "authenticat*",
            "api key",
            "gemini_api_key",
            "openai_api_key",
            "not logged in",
        ],
    ),
    (
        ErrorClass::NotFound,
        &["404", "not found", "exit code 127", "no such file"],
    ),
];

pub struct CliCall<'a> {
    pub tool: Tool,
    pub agent: Option<&'a str>,
    pub model: Option<&'a str>,
    pub duration_ms: u64,
    pub prompt: &'a str,
    /// What it printed, if it failed.
    pub failure: Option<String>,
}

impl CliCall<'_> {
    /// Logs a call that is made outside a hook, if the project logs calls.
    pub fn log_if_enabled(&self, resolved: &Resolved) -> Result<()> {
        if !resolved.is_enabled(CLI_LOGGING) || resolved.intent.is_hook_disabled(HOOK) {
            return Ok(());
        }
        let session = std::env::var("CLAUDE_CODE_SESSION_ID").unwrap_or_default();
        log::write(&resolved.project, &session, &self.record())
    }

    fn record(&self) -> Record<'_> {
        let model = self.model.filter(|model| !model.is_empty());
        let failure = self.failure.as_ref().map(|output| FailedCall {
            error_class: classify(output),
            prompt: excerpt(self.prompt, INPUT_CHARS),
            output: both_ends(output, OUTPUT_CHARS),
        });
        Record::CliCall {
            name: self.tool,
            agent: self.agent,
            model: model.map(|model| excerpt(model, 100)),
            duration_ms: self.duration_ms,
            ok: failure.is_none(),
            failure,
        }
    }
}

fn classify(output: &str) -> ErrorClass {
    let output = output.to_lowercase();
    SIGNS
        .iter()
        .find(|(_, signs)| signs.iter().any(|sign| occurs(sign, &output)))
        .map_or(ErrorClass::Unknown, |(class, _)| *class)
}

pub fn run(context: &Context) -> Result<Reply> {
    let found = context
        .commands()
        .iter()
        .find_map(|command| Some((command, direct_call(command)?)));
    if let Some((command, tool)) = found
        && test_result::has_outcome(context)
    {
        let event = context.event;
        let output = event.output();
        let gave_no_answer = output.is_empty() && command.outputs.is_empty();
        let has_failed = event.is_failure() || gave_no_answer;
        let call = CliCall {
            tool,
            agent: None,
            model: model_of(command),
            duration_ms: event.duration_ms,
            prompt: &event.command,
            failure: if has_failed { Some(output) } else { None },
        };
        super::log(context, &call.record())?;
    }
    Ok(Reply::default())
}

fn model_of(command: &Simple) -> Option<&str> {
    let attached = || {
        command
            .words
            .iter()
            .find_map(|word| word.strip_prefix("--model="))
    };
    command.option_value(&["-m", "--model"]).or_else(attached)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failure_is_classified_by_whole_words() {
        let cases = [
            ("Timed out after a 429", ErrorClass::Timeout),
            ("You are rate limited", ErrorClass::RateLimit),
            ("Authentication failed", ErrorClass::Auth),
            ("codex: command not found", ErrorClass::NotFound),
            ("request 14290 failed", ErrorClass::Unknown),
        ];
        for (output, class) in cases {
            assert_eq!(classify(output), class, "{output}");
        }
    }
}
