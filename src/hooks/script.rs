//! Runs a package's script hook. Its exit code and JSON mean what they would mean to the client.

use anyhow::{Context, Result, bail};
use serde_json::Value;

use super::handler::{Action, Handler};
use crate::base::process::{self, Finished};
use crate::base::{json, text};
use crate::model::event::Event;
use crate::model::level::Level;
use crate::model::reply::Reply;
use crate::project::Project;

pub fn run(handler: &Handler, event: &Event, project: &Project) -> Result<Reply> {
    let mut command = match &handler.action {
        Action::Script(path) => process::script(path)?,
        Action::Shell(line) => process::shell(line),
        Action::Builtin(_) => bail!("it is no script"),
    };
    // Bytecode in the catalog would count as a change to it.
    command
        .env("CLAUDE_PROJECT_DIR", &project.root)
        .env("PYTHONDONTWRITEBYTECODE", "1");
    if let Some((catalog, package)) = &handler.roots {
        command
            .env("AI_ORCHESTRA_DIR", catalog)
            .env("CLAUDE_PLUGIN_ROOT", package);
    }
    let cwd = Some(event.cwd())
        .filter(|cwd| cwd.is_dir())
        .unwrap_or_else(|| project.root.clone());
    let finished = process::run(
        command.current_dir(cwd),
        format!("{}\n", event.payload).as_bytes(),
        handler.timeout,
    )?;
    match finished.code {
        Some(0) => interpret(
            finished.stdout.trim_start_matches(text::BOM).trim(),
            handler,
            &event.name,
        ),
        Some(2) if !is_accident(&finished, handler) => {
            let reason = Some(finished.stderr.trim()).filter(|reason| !reason.is_empty());
            Ok(Reply::verdict(
                &handler.id,
                Level::Deny,
                reason.map_or_else(
                    || format!("Blocked by the hook {}.", handler.id),
                    str::to_owned,
                ),
            ))
        }
        _ if finished.timed_out => {
            bail!(
                "it timed out after {:?}; raise its `timeout` in the manifest if it needs longer",
                handler.timeout
            )
        }
        _ => bail!("it {}. {}", finished.ending(), finished.tail(400)),
    }
}

/// Shells and Python also exit with 2 when they cannot run the script at all.
fn is_accident(finished: &Finished, handler: &Handler) -> bool {
    let package = handler
        .roots
        .as_ref()
        .map(|(_, package)| package.to_string_lossy());
    finished.stderr.split('\n').any(|line| {
        let has = |signs: &[&str]| signs.iter().any(|sign| line.contains(sign));
        // A syntax error in another file may be the very thing that the hook is there to report.
        let is_own = line.starts_with("bash: -c: ")
            || line.starts_with("sh: ")
            || package
                .as_ref()
                .is_some_and(|package| line.starts_with(&**package));
        has(&[": can't open file '", ": 0: cannot open "])
            || is_own
                && has(&[
                    ": syntax error",
                    ": Syntax error: ",
                    ": unexpected EOF while looking",
                    ": exit: ",
                ])
    })
}

fn interpret(stdout: &str, handler: &Handler, event: &str) -> Result<Reply> {
    if !stdout.starts_with('{') {
        if stdout.lines().last().is_some_and(|line| {
            line.starts_with('{') && line.contains("\"hookSpecificOutput\"")
                || line.starts_with("{\"decision\"")
        }) {
            bail!("it printed other text before its JSON; send that text to stderr");
        }
        return Ok(match event {
            _ if stdout.is_empty() => Reply::default(),
            "SessionStart" | "UserPromptSubmit" => Reply::context(stdout),
            "PreToolUse" | "PostToolUse" | "PostToolUseFailure" | "Stop" | "SubagentStart"
            | "SubagentStop" => Reply::default(),
            _ => Reply {
                plain: format!("{stdout}\n"),
                ..Reply::default()
            },
        });
    }
    let mut fields: json::Map =
        serde_json::from_str(stdout).context("its output is malformed JSON")?;
    let mut specific: json::Map = match fields.shift_remove("hookSpecificOutput") {
        Some(Value::Null) | None => json::Map::new(),
        Some(given) => {
            serde_json::from_value(given).context("its `hookSpecificOutput` is no object")?
        }
    };
    fields.retain(|_, value| !value.is_null());
    specific.retain(|_, value| !value.is_null());
    // A field of the wrong type would make the client drop the merged answer, with the other hooks' verdicts in it.
    let is_mistyped = |(key, value): &(&String, &Value)| match key.as_str() {
        "continue" | "suppressOutput" | "reloadSkills" => !value.is_boolean(),
        "updatedInput" => !value.is_object(),
        "stopReason" => !value.is_string(),
        _ => false,
    };
    if let Some((key, value)) = fields.iter().chain(&specific).find(is_mistyped) {
        bail!(
            "its `{key}` cannot be {}",
            text::clip(&value.to_string(), 40)
        );
    }
    let take =
        |map: &mut json::Map, key: &str| map.shift_remove(key).map(|value| json::plain(&value));
    let permission = (
        take(&mut specific, "permissionDecision"),
        take(&mut specific, "permissionDecisionReason"),
    );
    let general = (take(&mut fields, "decision"), take(&mut fields, "reason"));
    let (decision, reason) = match (permission.0, general.0) {
        (_, Some(block)) if block == "block" => (Some(block), general.1.or(permission.1)),
        // The client would not act on it here, so it must not turn into a block.
        (Some(_), _) if event != "PreToolUse" => {
            bail!("`permissionDecision` is for PreToolUse; use `decision`")
        }
        (given, other) => (given.or(other), permission.1.or(general.1)),
    };
    let reason = reason.unwrap_or_else(|| format!("Decided by the hook {}.", handler.id));
    let mut reply = match decision.as_deref() {
        Some("deny" | "block") => Reply::verdict(&handler.id, Level::Deny, reason),
        Some("ask") if event == "PreToolUse" => Reply::verdict(&handler.id, Level::Ask, reason),
        Some(other @ ("allow" | "approve" | "defer")) if event == "PreToolUse" => {
            specific.insert(
                "permissionDecision".into(),
                other.replace("approve", "allow").into(),
            );
            specific.insert("permissionDecisionReason".into(), reason.into());
            Reply::default()
        }
        Some("allow" | "approve") | None => Reply::default(),
        Some(other) => {
            bail!("`{other}` is no decision here; use block, or on PreToolUse deny, ask or allow")
        }
    };
    reply
        .contexts
        .extend(take(&mut specific, "additionalContext").filter(|context| !context.is_empty()));
    reply.notices.extend(take(&mut fields, "systemMessage"));
    if fields.shift_remove("additionalContext").is_some() {
        reply.notices.push(format!(
            "orchex: hook {} gives `additionalContext` outside `hookSpecificOutput`, where it is ignored",
            handler.id
        ));
    }
    specific.shift_remove("hookEventName");
    fields.extend((!specific.is_empty()).then(|| ("hookSpecificOutput".into(), specific.into())));
    reply.passed = if fields.is_empty() {
        Value::Null
    } else {
        fields.into()
    };
    Ok(reply)
}
