//! Reads what a script hook has printed, as Claude Code would read it.

use anyhow::{Context, Result, bail};
use serde_json::Value;

use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::{json, text};
use crate::model::event_name::EventName;
use crate::model::level::Level;
use crate::model::reply::Reply;

/// `hook` is the handler's id.
pub fn interpret(stdout: &str, hook: &str, event: &EventName) -> Result<Reply> {
    // Where plain text means nothing, text in braces can only be meant as JSON.
    let is_text = event.takes_plain_context() && !is_json(stdout) && !looks_like_an_answer(stdout);
    if is_text || !stdout.starts_with('{') {
        return from_plain_text(stdout, event);
    }
    let mut answer = Answer::parse(stdout)?;
    let mut reply = answer.take_verdict(hook, event)?;

    if let Some(context) = take(&mut answer.specific, "additionalContext")
        && !context.is_empty()
    {
        reply.contexts.push(context);
    }
    if let Some(message) = take(&mut answer.general, "systemMessage") {
        reply.notices.push(message);
    }
    if answer.general.shift_remove("additionalContext").is_some() {
        reply.notices.push(format!(
            "orchex: hook {hook} gives `additionalContext` outside `hookSpecificOutput`, \
             where it is ignored"
        ));
    }

    reply.passed = answer.into_rest();
    Ok(reply)
}

pub fn is_json(stdout: &str) -> bool {
    serde_json::from_str::<json::Map>(stdout).is_ok()
}

/// The rest of the output, if its first line sends the script to the background.
pub fn after_async_line(stdout: &str) -> Option<&str> {
    let (first, rest) = stdout.split_once('\n').unwrap_or((stdout, ""));
    let fields: json::Map = serde_json::from_str(first).ok()?;
    if fields.get("async") == Some(&Value::Bool(true)) {
        Some(rest.trim())
    } else {
        None
    }
}

fn from_plain_text(stdout: &str, event: &EventName) -> Result<Reply> {
    let Some(last_line) = stdout.lines().last() else {
        return Ok(Reply::default());
    };
    if looks_like_an_answer(last_line) {
        bail!(
            Diagnostic::new(Code::Syntax, "it printed other text before its JSON")
                .help("send that text to stderr")
        );
    }
    Ok(match event {
        _ if event.takes_plain_context() => Reply::context(stdout),
        EventName::PreToolUse
        | EventName::PostToolUse
        | EventName::PostToolUseFailure
        | EventName::Stop
        | EventName::SubagentStart
        | EventName::SubagentStop => Reply::default(),
        _ => Reply {
            plain: format!("{stdout}\n"),
            ..Reply::default()
        },
    })
}

fn looks_like_an_answer(line: &str) -> bool {
    line.starts_with("{\"decision\"")
        || (line.starts_with('{') && line.contains("\"hookSpecificOutput\""))
}

/// A script's JSON. Each field that orchex acts on is taken out, and the rest is passed on.
struct Answer {
    general: json::Map,
    /// The fields under `hookSpecificOutput`.
    specific: json::Map,
}

struct Decision {
    word: String,
    reason: Option<String>,
}

impl Answer {
    fn parse(stdout: &str) -> Result<Self> {
        let mut general: json::Map =
            serde_json::from_str(stdout).context("its output is malformed JSON")?;
        let mut specific = match general.shift_remove("hookSpecificOutput") {
            Some(Value::Null) | None => json::Map::new(),
            Some(given) => {
                serde_json::from_value(given).context("its `hookSpecificOutput` is no object")?
            }
        };
        general.retain(|_, value| !value.is_null());
        specific.retain(|_, value| !value.is_null());

        for (key, value) in general.iter().chain(&specific) {
            check_type(key, value)?;
        }
        Ok(Self { general, specific })
    }

    /// A script can decide in two places. A general `block` wins, and otherwise the permission.
    fn take_decision(&mut self, event: &EventName) -> Result<Option<Decision>> {
        let permission = take(&mut self.specific, "permissionDecision");
        let permission_reason = take(&mut self.specific, "permissionDecisionReason");
        let general = take(&mut self.general, "decision");
        let general_reason = take(&mut self.general, "reason");

        if general.as_deref() == Some("block") {
            let reason = general_reason.or(permission_reason);
            return Ok(general.map(|word| Decision { word, reason }));
        }
        // The client would not act on it here, so it must not turn into a block.
        if permission.is_some() && !event.takes_permission() {
            bail!(
                Diagnostic::new(Code::Invalid, "`permissionDecision` is for PreToolUse")
                    .help("use `decision`")
            );
        }
        let reason = permission_reason.or(general_reason);
        Ok(permission.or(general).map(|word| Decision { word, reason }))
    }

    fn take_verdict(&mut self, hook: &str, event: &EventName) -> Result<Reply> {
        let Some(Decision { word, reason }) = self.take_decision(event)? else {
            return Ok(Reply::default());
        };
        let reason = reason.unwrap_or_else(|| format!("Decided by the hook {hook}."));

        match (word.as_str(), event) {
            ("deny" | "block", _) => return Ok(Reply::verdict(hook, Level::Deny, reason)),
            ("ask", _) if event.takes_permission() => {
                return Ok(Reply::verdict(hook, Level::Ask, reason));
            }
            ("allow" | "approve", _) if event.takes_permission() => {
                self.pass_permission("allow", reason);
            }
            ("defer", EventName::PreToolUse) => self.pass_permission("defer", reason),
            ("allow" | "approve", _) => {}
            _ => bail!(
                Diagnostic::new(Code::Invalid, format!("`{word}` is no decision here"))
                    .help("use block, or on PreToolUse deny, ask or allow")
            ),
        }
        Ok(Reply::default())
    }

    /// A permission that stops nothing is no verdict, and goes to the client with the rest.
    fn pass_permission(&mut self, permission: &str, reason: String) {
        self.specific
            .insert("permissionDecision".into(), permission.into());
        self.specific
            .insert("permissionDecisionReason".into(), reason.into());
    }

    /// Null where nothing is left.
    fn into_rest(mut self) -> Value {
        self.specific.shift_remove("hookEventName");
        if !self.specific.is_empty() {
            self.general
                .insert("hookSpecificOutput".into(), self.specific.into());
        }
        if self.general.is_empty() {
            Value::Null
        } else {
            self.general.into()
        }
    }
}

/// A field of the wrong type would make the client drop the merged answer, with the other hooks'
/// verdicts in it.
fn check_type(key: &str, value: &Value) -> Result<()> {
    let fits = match key {
        "continue" | "suppressOutput" | "reloadSkills" => value.is_boolean(),
        "updatedInput" => value.is_object(),
        "stopReason" => value.is_string(),
        _ => true,
    };
    if !fits {
        let shown = text::clip(&value.to_string(), 40);
        let fault = format!("its `{key}` cannot be {shown}");
        bail!(Diagnostic::new(Code::Invalid, fault));
    }
    Ok(())
}

fn take(fields: &mut json::Map, key: &str) -> Option<String> {
    fields.shift_remove(key).map(|value| json::plain(&value))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use EventName::{PreToolUse, Stop};

    fn deciding(general: Option<&str>, permission: Option<&str>) -> String {
        json!({ "decision": general, "hookSpecificOutput": { "permissionDecision": permission } })
            .to_string()
    }

    #[test]
    fn a_block_wins_and_otherwise_the_permission() {
        let cases = [
            (PreToolUse, None, None, None),
            (PreToolUse, None, Some("ask"), Some(Level::Ask)),
            (PreToolUse, Some("block"), Some("allow"), Some(Level::Deny)),
            (PreToolUse, Some("approve"), Some("deny"), Some(Level::Deny)),
            (PreToolUse, Some("deny"), Some("allow"), None),
            (Stop, Some("block"), Some("allow"), Some(Level::Deny)),
            (Stop, Some("approve"), None, None),
        ];
        for (event, general, permission, expected) in cases {
            let stdout = deciding(general, permission);
            let reply = interpret(&stdout, "a/b", &event).unwrap();
            let level = reply.strictest().map(|(level, _)| level);
            assert_eq!(level, expected, "{event} {stdout}");
        }
    }

    #[test]
    fn what_the_client_would_misread_is_a_failure() {
        let cases = [
            deciding(None, Some("deny")),
            deciding(Some("ask"), None),
            format!("starting\n{}", deciding(Some("block"), None)),
            json!({ "continue": "no" }).to_string(),
            json!({ "hookSpecificOutput": [] }).to_string(),
            "{".into(),
        ];
        for stdout in cases {
            assert!(interpret(&stdout, "a/b", &Stop).is_err(), "{stdout}");
        }
    }
}
