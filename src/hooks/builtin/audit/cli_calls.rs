//! Logs calls to Codex and Gemini: those that the agent makes in the shell here, and `delegate` its own.

use anyhow::Result;
use serde_json::{Value, json};

use crate::hooks::builtin::routing::direct_call;
use crate::hooks::context::Context;
use crate::log::{both_ends, excerpt};
use crate::model::reply::Reply;
use crate::routing::Tool;
use crate::routing::keywords::occurs;

const CLASSES: [(&str, &[&str]); 4] = [
    (
        "timeout",
        &["timed out", "exit code 124", "deadline exceeded"],
    ),
    (
        "rate_limit",
        &["429", "rate limit*", "quota", "too many requests"],
    ),
    (
        "auth",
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
        "not_found",
        &["404", "not found", "exit code 127", "no such file"],
    ),
];

pub struct CliCall<'a> {
    pub tool: Tool,
    pub agent: Option<&'a str>,
    pub model: &'a str,
    pub duration_ms: u64,
    pub prompt: &'a str,
    /// What it printed, if it failed.
    pub failure: Option<&'a str>,
}

impl CliCall<'_> {
    pub fn fields(&self) -> Value {
        let class = |output: &str| {
            let output = output.to_lowercase();
            CLASSES
                .iter()
                .find(|(_, signs)| signs.iter().any(|sign| occurs(sign, &output)))
                .map_or("unknown", |(class, _)| class)
        };
        json!({
            "name": self.tool,
            "agent": self.agent,
            "model": Some(self.model).filter(|model| !model.is_empty()).map(|model| excerpt(model, 100)),
            "duration_ms": self.duration_ms,
            "ok": self.failure.is_none(),
            "error_class": self.failure.map(class),
            "prompt": self.failure.map(|_| excerpt(self.prompt, 200)),
            "output": self.failure.map(|output| both_ends(output, super::FAILURE_CHARS)),
        })
    }
}

pub fn run(context: &Context) -> Result<Reply> {
    let event = context.event;
    let found = context
        .commands()
        .iter()
        .find_map(|command| Some((command, direct_call(command)?)));
    let Some((command, tool)) =
        found.filter(|_| crate::hooks::builtin::quality::test_result::has_outcome(context))
    else {
        return Ok(Reply::default());
    };
    let flagged = command
        .words
        .windows(2)
        .find(|pair| matches!(&*pair[0], "-m" | "--model"))
        .map(|pair| &*pair[1]);
    let model = flagged
        .or_else(|| {
            command
                .words
                .iter()
                .find_map(|word| word.strip_prefix("--model="))
        })
        .unwrap_or_default();
    let (output, duration_ms) = (
        event.output(),
        event.payload["duration_ms"].as_u64().unwrap_or(0),
    );
    let failure =
        (event.is_failure() || output.is_empty() && command.outputs.is_empty()).then_some(&*output);
    let call = CliCall {
        tool,
        agent: None,
        model,
        duration_ms,
        prompt: event.input("command"),
        failure,
    };
    super::log(context, "cli_call", &call.fields())?;
    Ok(Reply::default())
}
